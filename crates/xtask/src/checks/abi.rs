//! Compares the C ABI with its one record, which is named after the SONAME.
//!
//! The real library's debug information describes Rust types, so abidiff is shown an empty
//! library compiled from the header. `library::build` proves that the real one has each function.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::library::SONAME;
use crate::{project, tools};

const FOLDER: &str = "tests/abi";
const HEADER: &str = "include/bloomwire.h";

/// Additions pass. Any other change passes only with a new SONAME, even when recording.
pub fn run(record: bool) -> Result<()> {
    tools::apt(&["abigail-tools"])?;
    let (sh, dir) = (project::shell()?, project::out_dir("abi")?);
    sh.write_file(dir.join("abi.c"), stubs(&sh)?)?;
    sh.copy_file(HEADER, &dir)?;
    {
        let _inside = sh.push_dir(&dir);
        cmd!(sh, "gcc -std=c2x -w -g -shared -fPIC abi.c -o abi.so").run()?;
    }
    let recorded = format!("{FOLDER}/{SONAME}.abi");
    if sh.path_exists(&recorded) {
        let compare = cmd!(sh, "abidiff --no-added-syms {recorded} {dir}/abi.so").run();
        compare.with_context(|| {
            format!(
                "this breaks programs built for {SONAME}: undo it, or raise SONAME in library.rs"
            )
        })?;
    } else {
        ensure!(
            record,
            "{SONAME} has no record: run `cargo xtask abi --record`"
        );
    }
    if record {
        sh.remove_path(FOLDER)?;
        sh.create_dir(FOLDER)?;
        let bare = "--no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed".split(' ');
        cmd!(sh, "abidw {bare...} --out-file {recorded} {dir}/abi.so").run()?;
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
