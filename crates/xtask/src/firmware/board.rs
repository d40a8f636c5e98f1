//! The emulated boards, and how a program is run on one.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::qemu;
use crate::{project, tools};

/// Far longer than any of the programs takes.
const PATIENCE: Duration = Duration::from_secs(60);

/// What the boards of one instruction set share.
pub struct Family {
    /// The start of the names of gcc and binutils.
    prefix: &'static str,
    /// A file that a whole gcc has, and the Debian packages that make one.
    compiler: (&'static str, &'static [&'static str]),
    /// The name of the start-up code in `examples/firmware/board`.
    pub support: &'static str,
    /// The name of the linker script there.
    pub layout: &'static str,
    pub libraries: &'static [&'static str],
    emulator: &'static str,
    /// What precedes the program counter and the stack pointer in QEMU's log.
    pub registers: [&'static str; 2],
}

const CORTEX_M: Family = Family {
    prefix: "arm-none-eabi",
    compiler: (
        "nano.specs",
        &["gcc-arm-none-eabi", "libnewlib-arm-none-eabi"],
    ),
    support: "cortex-m",
    layout: "cortex-m",
    libraries: &["-nostartfiles", "--specs=nano.specs"],
    emulator: "qemu-system-arm",
    registers: ["R15=", "R13="],
};

const ARMV8_M: Family = Family {
    layout: "cortex-m33",
    ..CORTEX_M
};

const RISC_V: Family = Family {
    prefix: "riscv64-unknown-elf",
    compiler: ("libgcc.a", &["gcc-riscv64-unknown-elf"]),
    support: "riscv",
    layout: "riscv",
    libraries: &["-nostdlib", "-lgcc"],
    emulator: "qemu-system-riscv32",
    registers: [" pc ", "x2/sp "],
};

pub struct Board {
    pub name: &'static str,
    /// Rust's name for the CPU and calling convention.
    pub target: &'static str,
    pub family: Family,
    pub has_atomics: bool,
    pub flags: &'static [&'static str],
    machine: &'static [&'static str],
}

pub const CORTEX_M0: Board = Board {
    name: "cortex-m0",
    target: "thumbv6m-none-eabi",
    family: CORTEX_M,
    has_atomics: false,
    flags: &["-mcpu=cortex-m0", "-mthumb"],
    machine: &["-M", "microbit"],
};

const CORTEX_M3: Board = Board {
    name: "cortex-m3",
    target: "thumbv7m-none-eabi",
    flags: &["-mcpu=cortex-m3", "-mthumb"],
    machine: &["-M", "mps2-an385"],
    ..CORTEX_M4
};

pub const CORTEX_M4: Board = Board {
    name: "cortex-m4",
    target: "thumbv7em-none-eabihf",
    family: CORTEX_M,
    has_atomics: true,
    flags: &[
        "-mcpu=cortex-m4",
        "-mthumb",
        "-mfloat-abi=hard",
        "-mfpu=fpv4-sp-d16",
    ],
    machine: &["-M", "mps2-an386"],
};

pub const CORTEX_M4_SOFT: Board = Board {
    name: "cortex-m4-soft",
    target: "thumbv7em-none-eabi",
    flags: &["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=soft"],
    ..CORTEX_M4
};

const CORTEX_M7: Board = Board {
    name: "cortex-m7",
    flags: &["-mcpu=cortex-m7", "-mthumb", "-mfloat-abi=hard"],
    machine: &["-M", "mps2-an500"],
    ..CORTEX_M4
};

/// QEMU has no Cortex-M23, so its programs run on the M33, which has all its instructions.
const CORTEX_M23: Board = Board {
    name: "cortex-m23",
    target: "thumbv8m.base-none-eabi",
    flags: &["-mcpu=cortex-m23", "-mthumb"],
    ..CORTEX_M33
};

pub const CORTEX_M33: Board = Board {
    name: "cortex-m33",
    target: "thumbv8m.main-none-eabihf",
    family: ARMV8_M,
    has_atomics: true,
    flags: &["-mcpu=cortex-m33", "-mthumb", "-mfloat-abi=hard"],
    machine: &["-M", "mps2-an505"],
};

const CORTEX_M33_SOFT: Board = Board {
    name: "cortex-m33-soft",
    target: "thumbv8m.main-none-eabi",
    flags: &["-mcpu=cortex-m33", "-mthumb", "-mfloat-abi=softfp"],
    ..CORTEX_M33
};

pub const RV32IMC: Board = Board {
    name: "rv32imc",
    target: "riscv32imc-unknown-none-elf",
    family: RISC_V,
    has_atomics: false,
    flags: &["-march=rv32imc", "-mabi=ilp32", "-ffreestanding"],
    machine: &["-M", "virt", "-bios", "none"],
};

const RV32IMAC: Board = Board {
    name: "rv32imac",
    target: "riscv32imac-unknown-none-elf",
    has_atomics: true,
    flags: &["-march=rv32imac", "-mabi=ilp32", "-ffreestanding"],
    ..RV32IMC
};

const RV32IMAFC: Board = Board {
    name: "rv32imafc",
    target: "riscv32imafc-unknown-none-elf",
    flags: &["-march=rv32imafc", "-mabi=ilp32f", "-ffreestanding"],
    ..RV32IMAC
};

pub const BOARDS: [&Board; 11] = [
    &CORTEX_M0,
    &CORTEX_M3,
    &CORTEX_M4,
    &CORTEX_M4_SOFT,
    &CORTEX_M7,
    &CORTEX_M23,
    &CORTEX_M33,
    &CORTEX_M33_SOFT,
    &RV32IMC,
    &RV32IMAC,
    &RV32IMAFC,
];

/// The boards that CI runs, and whose figures the manual gives.
pub const USUAL: [&Board; 4] = [&CORTEX_M0, &CORTEX_M4, &CORTEX_M33, &RV32IMC];

/// The board that a command line names.
pub fn named(name: &str) -> Result<&'static Board, String> {
    let board = BOARDS.into_iter().find(|board| board.name == name);
    board.ok_or_else(|| format!("the boards are {:?}", BOARDS.map(|board| board.name)))
}

impl Board {
    /// Installs the cross compiler, unless it is on `PATH` with its libraries.
    pub fn install_compiler(&self) -> Result<()> {
        let (sh, gcc) = (project::shell()?, self.tool("gcc"));
        let (file, packages) = self.family.compiler;
        match cmd!(sh, "{gcc} -print-file-name={file}").read() {
            Ok(path) if Path::new(&path).is_absolute() => Ok(()),
            _ => tools::apt(packages),
        }
    }

    /// The name of `gcc`, `ar` or the like for this board.
    pub fn tool(&self, name: &str) -> String {
        format!("{}-{name}", self.family.prefix)
    }

    /// Runs a program, which must exit with status 0, and gives what it printed. Its flash chip
    /// is the `flash.bin` beside it.
    pub fn run(&self, elf: &Path) -> Result<String> {
        self.run_for(elf, PATIENCE)
    }

    /// The same for a program that may take this long.
    pub fn run_for(&self, elf: &Path, patience: Duration) -> Result<String> {
        self.emulate(elf, &[], patience)
    }

    /// The same, with a clock that moves on one nanosecond for each instruction.
    pub fn run_counting(&self, elf: &Path) -> Result<String> {
        self.emulate(elf, &["-icount", "shift=0"], PATIENCE)
    }

    /// Runs a program, and gives QEMU's log of the registers before each instruction.
    pub fn trace(&self, elf: &Path) -> Result<String> {
        let (sh, qemu) = (project::shell()?, qemu(self.family.emulator)?);
        // QEMU 8.1 renamed the option.
        let step: &[&str] = if cmd!(sh, "{qemu} -help").read()?.contains("one-insn-per-tb") {
            &["-accel", "tcg,one-insn-per-tb=on"]
        } else {
            &["-singlestep"]
        };
        let log = tempfile::NamedTempFile::new()?;
        let path = log.path().to_string_lossy();
        self.emulate(
            elf,
            &[step, &["-d", "cpu,nochain", "-D", &path]].concat(),
            PATIENCE,
        )?;
        Ok(fs::read_to_string(&log)?)
    }

    fn emulate(&self, elf: &Path, options: &[&str], patience: Duration) -> Result<String> {
        let console = elf.with_extension("out");
        let mut emulator = Command::new(qemu(self.family.emulator)?)
            .args(self.machine)
            .args(["-display", "none", "-monitor", "none", "-serial", "none"])
            .args(["-semihosting-config", "enable=on,target=native"])
            .args(options)
            .arg("-kernel")
            .arg(elf)
            .current_dir(elf.parent().context("a program has no folder")?)
            .stdin(Stdio::null())
            .stderr(File::create(&console)?)
            .spawn()?;
        let start = Instant::now();
        while emulator.try_wait()?.is_none() {
            if start.elapsed() > patience {
                emulator.kill()?;
            }
            thread::sleep(Duration::from_millis(5));
        }
        let (status, printed) = (emulator.wait()?, fs::read_to_string(console)?);
        ensure!(
            status.success(),
            "{} ended with {status} after {:.1?}:\n{printed}",
            elf.display(),
            start.elapsed()
        );
        Ok(printed)
    }
}
