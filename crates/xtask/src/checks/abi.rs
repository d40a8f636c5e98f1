//! Compares the C ABI with that of each release.
//!
//! The real library's debug information describes Rust types, so abidiff is shown an empty
//! library compiled from the header. `library::build` proves that the real one has each function.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{project, tools};

/// The record of each release.
const BASELINES: &[&str] = &[
    "tests/frozen/libbloomwire.abi",
    "tests/frozen/release-2/libbloomwire.abi",
];
/// The structs that start with their size may grow at their end.
const MAY_GROW: &str = "[suppress_type]
name_regexp = ^bloomwire_(options|sizing|info|flash|round)$
has_data_member_inserted_at = end
";
const HEADER: &str = "include/bloomwire.h";

pub fn run(record: bool) -> Result<()> {
    tools::apt(&["abigail-tools"])?;
    let (sh, dir) = (project::shell()?, project::out_dir("abi")?);
    sh.write_file(dir.join("abi.c"), stubs(&sh)?)?;
    sh.copy_file(HEADER, &dir)?;
    {
        let _inside = sh.push_dir(&dir);
        cmd!(sh, "gcc -std=c2x -w -g -shared -fPIC abi.c -o abi.so").run()?;
    }
    sh.write_file(dir.join("may-grow"), MAY_GROW)?;
    for baseline in BASELINES {
        if record && !sh.path_exists(baseline) {
            let bare = [
                "--no-corpus-path",
                "--no-comp-dir-path",
                "--no-show-locs",
                "--no-elf-needed",
            ];
            cmd!(sh, "abidw {bare...} --out-file {baseline} {dir}/abi.so").run()?;
        }
        cmd!(
            sh,
            "abidiff --no-added-syms --suppressions {dir}/may-grow {baseline} {dir}/abi.so"
        )
        .run()
        .context("this change would break programs built for a release")?;
    }
    Ok(())
}

/// C source that defines each function, and has the header's numbers as an enum.
fn stubs(sh: &Shell) -> Result<String> {
    let mut source = String::from("#include \"bloomwire.h\"\n");
    let prototypes = cmd!(sh, "gcc -fsyntax-only -aux-info /dev/stdout -xc {HEADER}").read()?;
    for line in prototypes.lines().filter(|line| line.contains(HEADER)) {
        if let Some((_, prototype)) = line.split_once("*/ extern ") {
            source += &prototype.replace(';', " {}\n");
        }
    }
    let macros = cmd!(sh, "gcc -dM -E -xc {HEADER}").read()?;
    let mut names: Vec<&str> = macros
        .lines()
        .filter_map(|line| line.strip_prefix("#define BLOOMWIRE_")?.split_once(' '))
        .filter(|(name, value)| {
            value.parse::<i64>().is_ok() && !name.contains('(') && !name.starts_with("VERSION")
        })
        .map(|(name, _)| name)
        .collect();
    names.sort_unstable();
    source += "enum numbers {\n";
    for name in names {
        source += &format!("    VALUE_OF_{name} = BLOOMWIRE_{name},\n");
    }
    Ok(source + "};\nvoid numbers(enum numbers number) {}\n")
}
