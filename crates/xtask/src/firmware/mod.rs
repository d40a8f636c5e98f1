//! Microcontrollers: the bare-metal archives, their budgets, and programs run in QEMU.

mod archive;
mod board;
mod budget;
mod case;
mod cpu_choice;
mod elf;
mod emulator;
mod examples;
mod extras;
mod fleet;
mod inline;
mod jobs;
mod packages;
mod page;
mod profile;
mod program;
mod purity;
mod same_file;
mod sdks;
mod signing;
mod sources;
mod trace;
mod vectors;

use anyhow::{Context, Result};

pub use archive::archives;
pub use board::{BOARDS, Board, CORTEX_M0};
use budget::Report;
pub use emulator::qemu;
use extras::Extras;
use fleet::Fleet;
pub use packages::arduino::pack as arduino_library;
use same_file::HostFiles;

use crate::{project, tools};

#[derive(clap::Subcommand)]
pub enum Task {
    /// Builds the bare-metal archives, measures them, and runs the examples and vectors in QEMU.
    Firmware {
        #[command(flatten)]
        choice: Choice,
        #[command(flatten)]
        only: Only,
    },
    /// Builds programs with the Arduino, PlatformIO and Conan packages, outside the checkout.
    Packages {
        /// [default: all]
        packages: Vec<packages::Package>,
    },
}

#[derive(clap::Args)]
#[group(multiple = false, conflicts_with_all = ["write", "explain", "small_cpus", "arduino", "power_cuts"])]
pub struct Choice {
    /// Work on this board alone. May be repeated [default: four boards, or all with --archives]
    #[arg(long, value_parser = board::named)]
    board: Vec<&'static Board>,
    /// Work on every board.
    #[arg(long)]
    all: bool,
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Only {
    /// Only build the archives, and print their paths.
    #[arg(long)]
    archives: bool,
    /// Only measure, and print each CPU's figures as JSON.
    #[arg(long)]
    json: bool,
    /// Only measure, and renew the figures in docs/guides/embedded.md.
    #[arg(long)]
    write: bool,
    /// Only pack the library for Arduino and PlatformIO, and print its path.
    #[arg(long)]
    arduino: bool,
    /// Only run bloomwire_inline.h on an AVR and an Xtensa, and check the core for a 16-bit CPU.
    #[arg(long)]
    small_cpus: bool,
    /// Only run the signed update, with a power cut at every flash operation.
    #[arg(long)]
    power_cuts: bool,
    /// Only show one board's flash by symbol, stack by call chain and instructions by function.
    #[arg(long, value_name = "BOARD", value_parser = board::named)]
    explain: Option<&'static Board>,
}

impl Task {
    pub fn run(self) -> Result<()> {
        let (choice, only) = match self {
            Self::Firmware { choice, only } => (choice, only),
            Self::Packages { packages } => return packages::check(&packages),
        };
        if only.arduino {
            println!("{}", arduino_library(&project::out_dir("dist")?)?.display());
            return Ok(());
        }
        if only.small_cpus {
            return test_small_cpus();
        }
        if only.power_cuts {
            archives(&[&CORTEX_M0])?;
            return Fleet::measure(&project::debug_command()?, 1)?.run();
        }
        if let Some(board) = only.explain {
            archives(&[board])?;
            budget::explain(board)?;
            if let Some(extras) = extras(&[board])? {
                print!("{}", extras.explanation);
            }
            return Ok(());
        }
        let is_usual = choice.board.is_empty() && !choice.all && !only.archives;
        let boards = match &choice.board[..] {
            _ if is_usual => &board::USUAL[..],
            [] => &BOARDS,
            named => named,
        };
        let archives = archives(boards)?;
        if only.archives {
            for (target, path) in archives {
                println!("{target:30} {}", path.display());
            }
            return Ok(());
        }
        let report = Report::measure(boards, only.json)?;
        if only.json {
            println!("{:#}", report.json());
            return report.enforce();
        }
        let (extras, mut tables) = (extras(boards)?, report.table());
        tables.extend(extras.iter().map(|extras| format!("\n{}", extras.table)));
        let fleet =
            has_m0(boards).then(|| Fleet::measure(&project::debug_command()?, fleet::USUAL_STRIDE));
        let fleet = fleet.transpose()?;
        tables.extend(fleet.iter().map(|fleet| format!("\n{}", fleet.table())));
        println!("{tables}");
        if only.write {
            page::write(&tables)?;
        } else {
            test(boards)?;
            if let Some(fleet) = &fleet {
                signing::check(&project::debug_command()?)?;
                println!("openssl agrees on signatures");
                fleet.run()?;
            }
            if choice.board.is_empty() {
                test_small_cpus()?;
            }
            page::check_code()?;
            if is_usual {
                page::check_figures(&tables)?;
            }
        }
        report.enforce()?;
        fleet.iter().try_for_each(Fleet::enforce)?;
        extras.iter().try_for_each(Extras::enforce)
    }
}

fn has_m0(boards: &[&Board]) -> bool {
    boards.iter().any(|board| board.name == CORTEX_M0.name)
}

fn extras(boards: &[&Board]) -> Result<Option<Extras>> {
    let measure = || Extras::measure(&project::debug_command()?);
    has_m0(boards).then(measure).transpose()
}

fn test_small_cpus() -> Result<()> {
    let (avr, xtensa) = (inline::on_avr()?, inline::on_xtensa()?);
    println!("the inline header passed {avr} vectors on an AVR, and {xtensa} on an Xtensa");
    // This CPU's `usize` has 16 bits.
    let sh = project::shell()?;
    let core = ["--package", "bloomwire", "--no-default-features"];
    tools::silently(tools::cargo_for(&sh, "check", "msp430-none-elf", "core")?.args(core))?;
    println!("the core's constants fit a 16-bit CPU");
    Ok(())
}

fn test(boards: &[&Board]) -> Result<()> {
    let command = project::debug_command()?;
    let host = HostFiles::build(&command)?;
    let test_board = |board: &Board| -> Result<()> {
        purity::check_archive(board)?;
        let (vectors, files) = (vectors::run(board)?, host.compare(board)?);
        inline::on_board(board)?;
        examples::make(board, &command)?;
        let name = board.name;
        println!(
            "{name}: passed {vectors} vectors, {files} files like the host's and the C examples"
        );
        Ok(())
    };
    for board in boards {
        test_board(board).with_context(|| format!("on {}", board.name))?;
    }
    examples::cargo(boards)?;
    println!("passed the Rust example on each board");
    if has_m0(boards) {
        examples::cmake(&command)?;
        cpu_choice::check()?;
        println!("passed the CMake build, and its choice of a Rust target for every board");
        sdks::check(&command)?;
        println!("passed the FreeRTOS and littlefs examples");
    }
    Ok(())
}
