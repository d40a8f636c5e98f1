//! `cargo xtask`: the entry to every developer task.

use anyhow::Result;
use clap::{Command, FromArgMatches, Subcommand};

/// Declares each group: its title, and the modules whose tasks are in it.
macro_rules! groups {
    ($($title:literal: $($module:ident),+;)*) => {
        /// The command, with a help page that has a line for each group.
        fn command() -> Command {
            let (mut command, mut help) = (Command::new("cargo xtask"), String::new());
            $(
                let before = command.get_subcommands().count();
                $(command = xtask::$module::Task::augment_subcommands(command);)+
                let names = command.get_subcommands().skip(before).map(Command::get_name);
                help += &format!("{}:\n  {}\n", $title, names.collect::<Vec<_>>().join(" "));
            )*
            command.arg_required_else_help(true).override_help(format!(
                "Builds, tests and measures Bloomwire.\n\nUsage: cargo xtask TASK\n\n{help}\n\
                 `cargo xtask help TASK` says what a task does. Start with `demo`.\n"
            ))
        }

        fn main() -> Result<()> {
            let matches = command().get_matches();
            let name = matches.subcommand_name().unwrap_or_default();
            $($(if xtask::$module::Task::has_subcommand(name) {
                return xtask::$module::Task::from_arg_matches(&matches)?.run();
            })+)*
            anyhow::bail!("name a task; `cargo xtask --help` lists them")
        }
    };
}

groups! {
    "C and C++": native;
    "Microcontrollers": firmware;
    "Other languages": bindings, web;
    "Other systems": systems, redis;
    "Speed and fuzzing": bench, cli;
    "The core and its compatibility": checks;
}
