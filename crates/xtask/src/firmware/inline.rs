//! The golden vectors through `bloomwire_inline.h`, on the boards and on CPUs that Rust lacks.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;
use xshell::cmd;

use super::board::Board;
use super::program::{self, C_FLAGS};
use super::vectors::{self, list, plain};
use super::{emulator, qemu};
use crate::{project, tools};

/// What the header reads. It must refuse all else.
const KINDS: [&str; 3] = ["classic", "blocked", "static"];
const HASHES: [&str; 2] = ["siphash13", "mix64"];

const PROGRAM: &str = "tests/firmware/inline_vectors.c";
const SMALL_BOARD: [&str; 4] = [
    "-Iinclude",
    "-Iexamples/firmware/board",
    "tests/firmware/small_board.c",
    "-Wl,--gc-sections",
];

/// Runs them on a board, and gives the number of files that the header read.
pub fn on_board(board: &Board) -> Result<usize> {
    run(&program::fresh_folder(board, "inline")?, |elf| {
        program::link(board, elf, &[PROGRAM])?;
        board.run(elf)
    })
}

/// The same on an 8-bit AVR with 64 KiB of flash and 4 KiB of RAM.
pub fn on_avr() -> Result<usize> {
    tools::apt(&["gcc-avr", "avr-libc"])?;
    let (sh, folder, mcu) = (
        project::shell()?,
        &project::out_dir("firmware/avr")?,
        "atmega644p",
    );
    run(folder, |elf| {
        tools::silently(cmd!(
            sh,
            "avr-gcc -mmcu={mcu} {C_FLAGS...} -I{folder} {SMALL_BOARD...} {PROGRAM} -o {elf}"
        ))?;
        emulator::simavr(mcu, elf)
    })
}

/// The same on the ESP8266's CPU.
pub fn on_xtensa() -> Result<usize> {
    tools::apt(&["gcc-xtensa-lx106", "picolibc-xtensa-lx106-elf"])?;
    let (sh, folder) = (project::shell()?, &project::out_dir("firmware/xtensa")?);
    run(folder, |elf| {
        tools::silently(cmd!(
            sh,
            "xtensa-lx106-elf-gcc -nostartfiles -emain {C_FLAGS...} -I{folder} {SMALL_BOARD...}
             {PROGRAM} -o {elf}"
        ))?;
        let qemu = qemu("qemu-xtensa")?;
        let emulator = cmd!(sh, "timeout 60 {qemu} -cpu lx106 {elf}");
        Ok(emulator.ignore_status().read_stderr()?)
    })
}

/// Writes the vectors into `folder`. `execute` builds a program there, and gives what it printed.
fn run(folder: &Path, execute: impl FnOnce(&Path) -> Result<String>) -> Result<usize> {
    let json = vectors::read()?;
    let (filters, mut source, mut names) = (vectors::filters(&json)?, String::new(), String::new());
    for (index, filter) in filters.iter().enumerate() {
        let bytes = encode(filter)?;
        source += &format!("static const uint8_t vector{index}[] FLASH = {{{bytes}}};\n");
        names += &format!("vector{index},");
    }
    source += &format!("static const uint8_t *const vectors[] = {{{names}}};\n");
    fs::write(folder.join("inline_vectors.inc"), source)?;

    let printed = execute(&folder.join("inline_vectors.elf"))?;
    ensure!(
        printed.trim() == filters.len().to_string(),
        "the inline header's vectors printed: {printed}"
    );
    Ok(filters.iter().filter(|filter| is_read(filter)).count())
}

fn is_read(filter: &Value) -> bool {
    KINDS.contains(&&*plain(&filter["geometry"]["kind"]))
        && HASHES.contains(&&*plain(&filter["hasher"]["hash"]))
}

/// A vector as `inline_vectors.c` takes it, as the inside of an initializer.
fn encode(filter: &Value) -> Result<String> {
    let counted = |bytes: &[u8]| [&(bytes.len() as u16).to_le_bytes(), bytes].concat();
    let unhex = |value: &Value| hex::decode(value.as_str().unwrap_or_default());
    let probes = &list(&filter["probes"])?[..];
    let probes = if is_read(filter) { probes } else { &[] };
    let start = [
        counted(plain(&filter["name"]).as_bytes()),
        counted(&unhex(&filter["hasher"]["secret"])?),
        counted(&unhex(&filter["file"])?),
        vec![is_read(filter).into()],
        (probes.len() as u16).to_le_bytes().into(),
    ];
    let mut bytes = program::c_bytes(&start.concat());
    for probe in probes {
        bytes += &program::c_bytes(&counted(&hex::decode(vectors::key(probe)?)?));
        let (is_integer, status) = (probe["int"].is_string(), vectors::status(filter, probe));
        bytes += &format!("{is_integer}, (uint8_t){status},");
    }
    Ok(bytes)
}
