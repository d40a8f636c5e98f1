//! `cargo xtask`: the entry to every developer task.

use clap::Parser;

/// Builds, tests and measures Bloomwire.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    #[command(flatten)]
    Native(xtask::native::Task),
    #[command(flatten)]
    Firmware(xtask::firmware::Task),
    #[command(flatten)]
    Bench(xtask::bench::Task),
    #[command(flatten)]
    Cli(xtask::cli::Task),
    #[command(flatten)]
    Bindings(xtask::bindings::Task),
    #[command(flatten)]
    Web(xtask::web::Task),
    #[command(flatten)]
    Systems(xtask::systems::Task),
    #[command(flatten)]
    Redis(xtask::redis::Task),
    #[command(flatten)]
    Checks(xtask::checks::Task),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Native(task) => task.run(),
        Task::Firmware(task) => task.run(),
        Task::Bench(task) => task.run(),
        Task::Cli(task) => task.run(),
        Task::Bindings(task) => task.run(),
        Task::Web(task) => task.run(),
        Task::Systems(task) => task.run(),
        Task::Redis(task) => task.run(),
        Task::Checks(task) => task.run(),
    }
}
