//! The signed update on a Cortex-M0: its trial, its size, and its instructions for a large list.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::board::CORTEX_M0;
use super::{archive, elf, program, purity, sources};
use crate::{project, tools};

const EXAMPLE: &str = "examples/firmware/signed_update";

/// The crates that hold the sources of micro-ecc and Mbed TLS.
const SOURCES: [&str; 2] = [
    r#"micro-ecc-sys = "=0.3.2""#,
    r#"mbedtls-sys-auto = "=2.28.15""#,
];

/// Without the verifier: the whole image, and the instructions to open or commit the large list.
const FLASH: u32 = 18_432;
const INSTRUCTIONS: u32 = 2_500_000;
/// With or without it.
const RAM: u32 = 1536;
/// Without the verifier.
const STEP: u32 = 120_000;

/// The usual run cuts the power at one flash operation in so many.
pub const USUAL_STRIDE: u32 = 19;

/// The slots of `budget_large.c`.
const SLOT: usize = 96 << 10;

const ROWS: [&str; 6] = [
    "Flash of the whole image",
    "Static RAM",
    "Instructions to open 70 KB",
    "To commit 70 KB",
    "To apply a patch and commit",
    "The longest step",
];

/// The example, built without its verifier and with it.
pub struct Fleet {
    programs: [PathBuf; 2],
    figures: [Vec<u32>; 2],
    stride: u32,
}

impl Fleet {
    /// The programs will cut the power at one flash operation in `stride`.
    pub fn measure(command: &Path, stride: u32) -> Result<Self> {
        tools::programs(&["make", "openssl"])?;
        let (sh, board, vendor) = (
            project::shell()?,
            &CORTEX_M0,
            sources::fetch("ecdsa", &SOURCES)?,
        );
        let (out, archive) = (
            program::fresh_folder(board, "signed-update")?,
            archive::path(board)?,
        );
        write_key(&out.join("key.pem"))?;
        let every = format!("CUT_EVERY={stride}");
        tools::silently(cmd!(
            sh,
            "make -C {EXAMPLE} {every} OUT={out} BLOOMWIRE={command} BLOOMWIRE_ARCHIVE={archive}
             MICRO_ECC={vendor}/micro-ecc-sys/micro-ecc MBEDTLS={vendor}/mbedtls-sys-auto/vendor"
        ))?;
        let programs = ["unsigned", "signed"].map(|build| out.join(build).join("firmware.elf"));
        let large = Large::build(command, &out)?;
        let figures = |is_signed: bool| -> Result<Vec<u32>> {
            let program = &programs[usize::from(is_signed)];
            purity::check_program(board, program)?;
            let size = elf::size(board, program)?;
            Ok([vec![size.flash, size.ram], large.count(&out, is_signed)?].concat())
        };
        let figures = [figures(false)?, figures(true)?];
        Ok(Self {
            programs,
            figures,
            stride,
        })
    }

    /// Runs both builds through their days.
    pub fn run(&self) -> Result<()> {
        for (program, name) in self.programs.iter().zip(["unsigned", "signed"]) {
            let printed = CORTEX_M0.run_for(program, Duration::from_secs(1800) / self.stride)?;
            let count = printed.strip_suffix(" power cuts, and then list 8\n");
            let cuts: u32 = count.context(printed.clone())?.parse()?;
            ensure!(
                cuts * self.stride > 150,
                "the power failed only {cuts} times"
            );
            println!("the {name} update survived {cuts} power cuts");
        }
        Ok(())
    }

    pub fn table(&self) -> String {
        let mut table = "| The signed update           | No verifier | With micro-ecc |\n\
                         |-----------------------------|------------:|---------------:|\n"
            .to_owned();
        for (name, (without, with)) in ROWS
            .iter()
            .zip(self.figures[0].iter().zip(&self.figures[1]))
        {
            table += &format!("| {name:27} | {without:>11} | {with:>14} |\n");
        }
        table
    }

    pub fn enforce(&self) -> Result<()> {
        let budgets = [
            FLASH,
            RAM,
            INSTRUCTIONS,
            INSTRUCTIONS,
            2 * INSTRUCTIONS,
            STEP,
        ];
        for ((name, figure), budget) in ROWS.iter().zip(&self.figures[0]).zip(budgets) {
            ensure!(
                *figure <= budget,
                "past a budget: {name} is {figure}, over {budget}"
            );
        }
        Ok(())
    }
}

/// Writes a private key that is always the same, since a check's instructions depend on the key.
fn write_key(path: &Path) -> Result<()> {
    // SEC 1's DER for a P-256 key.
    let der = format!("30310201010420{}a00a06082a8648ce3d030107", "5a".repeat(32));
    let sh = project::shell()?;
    tools::silently(cmd!(sh, "openssl ec -inform DER -out {path}").stdin(hex::decode(der)?))
}

/// The chip that `budget_large.c` starts with, and the options that describe it.
struct Large {
    chip: Vec<u8>,
    options: [String; 2],
}

impl Large {
    fn build(command: &Path, out: &Path) -> Result<Self> {
        let sh = project::shell()?;
        sh.change_dir(out);
        let numbers =
            |range: std::ops::Range<u32>| -> String { range.map(|n| format!("{n}\n")).collect() };
        sh.write_file("good.txt", numbers(100_000..340_000))?;
        for (name, first, options) in [
            ("first", 0, ["--serial", "1"]),
            ("second", 0, ["--serial", "2"]),
            ("third", 100, ["--amend", "second"]),
        ] {
            let build = cmd!(
                sh,
                "{command} build --kind static --never good.txt {options...} -o {name}"
            );
            tools::silently(build.stdin(numbers(0..first + 82_000)))?;
            tools::silently(cmd!(sh, "{command} sign {name} --key key.pem"))?;
        }
        tools::silently(cmd!(sh, "{command} diff second third -o patch"))?;
        let [first, second, patch] =
            ["first", "second", "patch"].map(|name| sh.read_binary_file(name));
        let (second, patch) = (second?, patch?);
        ensure!(
            (70_000..72_000).contains(&second.len()),
            "the large list has {} bytes",
            second.len()
        );
        let options = [("LIST", &second), ("PATCH", &patch)];
        let options = options.map(|(name, bytes)| format!("-D{name}_BYTES={}", bytes.len()));
        let mut chip = Vec::new();
        for part in [first?, Vec::new(), second, patch] {
            let end = chip.len() + SLOT;
            chip.extend(part);
            chip.resize(end, 0xff);
        }
        Ok(Self { chip, options })
    }

    fn count(&self, out: &Path, is_signed: bool) -> Result<Vec<u32>> {
        let elf = program::fresh_folder(&CORTEX_M0, "budget-large")?.join("program.elf");
        fs::write(elf.with_file_name("flash.bin"), &self.chip)?;
        let verifier = if is_signed { "&door_verifier" } else { "NULL" };
        let mut arguments = vec![
            format!("-I{EXAMPLE}"),
            format!("-DVERIFIER={verifier}"),
            "tests/firmware/budget_large.c".into(),
        ];
        arguments.extend(self.options.clone());
        let objects = ["verifier.o", "uECC.o", "sha256.o", "platform_util.o"];
        arguments.extend(objects.map(|name| out.join(name).display().to_string()));
        program::link(
            &CORTEX_M0,
            &elf,
            &Vec::from_iter(arguments.iter().map(String::as_str)),
        )?;
        let printed = CORTEX_M0.run_counting(&elf)?;
        let figures: Vec<_> = printed
            .split_whitespace()
            .filter_map(|word| word.parse().ok())
            .collect();
        ensure!(figures.len() == 4, "{} printed:\n{printed}", elf.display());
        Ok(figures)
    }
}
