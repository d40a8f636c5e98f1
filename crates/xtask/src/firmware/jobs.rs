//! The measured programs that fill a filter: one for a packet, and a window of packets' ids.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;

use super::board::Board;
use super::{elf, program};
use crate::{project, tools};

/// The function whose instructions are counted.
pub const COUNTED: &str = "bloomwire_insert_u64";

/// The kinds that neither job uses. The timed kind has functions in common with the window.
const OTHER_KINDS: [&str; 6] = [
    "blocked", "counting", "cuckoo", "elastic", "scalable", "static_",
];

/// Links the program for `job`, `packet` or `window`, `with` the library and `without` it.
pub fn link(board: &Board, job: &str, spellings: bool, [with, without]: [&Path; 2]) -> Result<()> {
    let (sh, command) = (project::shell()?, project::debug_command()?);
    sh.change_dir(with.with_file_name(""));
    let (own, sizing, ids, file) = match job {
        "packet" => ("classic", "--bare --bytes 24 -n 20", 10, "filter.bare"),
        _ => (
            "window",
            "--kind window -n 256 -p 0.1%",
            343,
            "filter.bloom",
        ),
    };
    let sizing = &Vec::from_iter(sizing.split(' '));
    let ids: String = (0..ids).map(|id| format!("{id}\n")).collect();
    let (rules, part): (&[&str], _) = match spellings {
        true => (&[], ""),
        false => (&["--verbatim", "--key-type=int"], "_verbatim"),
    };
    tools::silently(cmd!(sh, "{command} build {sizing...} {rules...} -o filter.bloom").stdin(ids))?;
    if job == "packet" {
        let plan = cmd!(sh, "{command} plan {sizing...} --lang c --name plan");
        sh.write_file("plan.h", plan.read()? + "\n")?;
        tools::silently(cmd!(sh, "{command} bare write filter.bloom -o {file}"))?;
    }
    sh.write_file("filter.inc", program::c_bytes(&sh.read_binary_file(file)?))?;

    let source = format!("tests/firmware/budget_{job}.c");
    let hash = format!("-DHASH=bloomwire_use_siphash13{part}");
    program::link(board, with, &[&source, &hash])?;
    program::link(board, without, &[&source])?;
    let symbols = elf::symbols(board, with)?;
    let links = |kind: &str| {
        symbols
            .iter()
            .any(|it| it.name.contains(&format!("kinds::{kind}")))
    };
    ensure!(links(own), "the symbols do not name their kinds");
    for kind in OTHER_KINDS {
        ensure!(!links(kind), "the {job} job links the {kind} kind");
    }
    Ok(())
}
