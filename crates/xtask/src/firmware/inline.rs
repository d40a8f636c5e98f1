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
const KINDS: [&str; 4] = ["classic", "blocked", "window", "static"];
const HASHES: [&str; 2] = ["siphash13", "mix64"];

/// The most bytes of vectors in one program, which an AVR has room for.
const BATCH_BYTES: usize = 28_000;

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

/// Writes the vectors into `folder`, a batch at a time. `execute` builds a program there, and gives
/// what it printed.
fn run(folder: &Path, execute: impl Fn(&Path) -> Result<String>) -> Result<usize> {
    let json = vectors::read()?;
    let filters = vectors::filters(&json)?;
    let mut left = filters.iter().peekable();
    while left.peek().is_some() {
        let (mut source, mut names, mut size) = (String::new(), Vec::new(), 0);
        while let Some(filter) = left.next_if(|_| size < BATCH_BYTES) {
            let (name, bytes) = (format!("vector{}", names.len()), encode(filter)?);
            source += &format!("static const uint8_t {name}[] FLASH = {{{bytes}}};\n");
            size += bytes.matches(',').count();
            names.push(name);
        }
        let all = names.join(",");
        source += &format!("static const uint8_t *const vectors[] = {{{all}}};\n");
        fs::write(folder.join("inline_vectors.inc"), source)?;

        let printed = execute(&folder.join("inline_vectors.elf"))?;
        ensure!(
            printed.trim() == names.len().to_string(),
            "the inline header's vectors printed: {printed}"
        );
    }
    Ok(filters.iter().filter(|filter| is_read(filter)).count())
}

fn is_read(filter: &Value) -> bool {
    KINDS.contains(&&*plain(&filter["geometry"]["kind"]))
        && HASHES.contains(&&*plain(&filter["hasher"]["hash"]))
}

/// A vector as `inline_vectors.c` takes it, as the inside of an initializer.
fn encode(filter: &Value) -> Result<String> {
    let unhex = |value: &Value| hex::decode(value.as_str().unwrap_or_default());
    // The header builds no static filter, and none whose keys need Unicode's tables.
    let lacks_tables = |step| vectors::status(filter, step).ends_with("NO_UNICODE");
    let operations = (filter["operations"].as_array())
        .filter(|operations| is_read(filter) && !operations.iter().any(lacks_tables));
    let start = [
        counted(plain(&filter["name"]).as_bytes()),
        counted(&unhex(&filter["hasher"]["secret"])?),
        counted(&unhex(&filter["file"])?),
        vec![is_read(filter).into(), operations.is_some().into()],
    ];
    let mut bytes = program::c_bytes(&start.concat());
    if let Some(operations) = operations {
        bytes += &steps(filter, operations)?;
    }
    if is_read(filter) {
        bytes += &steps(filter, list(&filter["probes"])?)?;
    }
    Ok(bytes)
}

fn counted(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u16).to_le_bytes(), bytes].concat()
}

fn steps(filter: &Value, steps: &[Value]) -> Result<String> {
    let mut bytes = program::c_bytes(&(steps.len() as u16).to_le_bytes());
    for step in steps {
        let form = match step["op"].as_str() {
            Some("turn") => "TURN",
            _ if step["int"].is_string() => "INTEGER",
            _ => "BYTES",
        };
        bytes += &program::c_bytes(&counted(&hex::decode(vectors::key(step)?)?));
        bytes += &format!("{form}, (uint8_t){},", vectors::status(filter, step));
    }
    Ok(bytes)
}
