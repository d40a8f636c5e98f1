//! Joins `bloomwire_inline.h` from its parts, and holds it to the library in every form that the
//! preprocessor can give it.

use std::fs;

use anyhow::Result;
use xshell::cmd;

use super::{golden, suite};
use crate::{firmware, library, project, tools};

type Flags = &'static [&'static str];

/// Builds of one kind and hash, as firmware has them.
pub const NARROWED: [Flags; 4] = [
    &[
        "-DBWI_FAST=0",
        "-DBLOOMWIRE_INLINE_KIND=BLOOMWIRE_KIND_WINDOW",
        "-DBLOOMWIRE_INLINE_HASH=BLOOMWIRE_HASH_SIPHASH13",
        "-DBLOOMWIRE_INLINE_SPELLINGS=1",
    ],
    &[
        "-DBWI_FAST=0",
        "-DBLOOMWIRE_INLINE_KIND=BLOOMWIRE_KIND_STATIC",
        "-DBLOOMWIRE_INLINE_HASH=BLOOMWIRE_HASH_SIPHASH13",
    ],
    &[
        "-DBWI_FAST=0",
        "-DBLOOMWIRE_INLINE_KIND=BLOOMWIRE_KIND_BLOCKED",
        "-DBLOOMWIRE_INLINE_HASH=BLOOMWIRE_HASH_SIPHASH13",
    ],
    &[
        "-DBWI_FAST=0",
        "-DBLOOMWIRE_INLINE_KIND=BLOOMWIRE_KIND_CLASSIC",
        "-DBLOOMWIRE_INLINE_HASH=BLOOMWIRE_HASH_MIX64",
    ],
];

/// What each emulated CPU adds, and its names to GNU, Debian and QEMU.
const EMULATED: [[&str; 4]; 3] = [
    ["NEON", "aarch64-linux-gnu", "arm64", "aarch64"],
    ["32 bits", "arm-linux-gnueabihf", "armhf", "arm"],
    ["big-endian", "s390x-linux-gnu", "s390x", "s390x"],
];

pub const HEADER: &str = "include/bloomwire_inline.h";

/// `inline/main.h`, with the files that it includes in their places.
pub fn joined() -> Result<String> {
    let read = |name: &str| fs::read_to_string(project::root().join("inline").join(name));
    let main = read("main.h")?;
    let lines = main
        .lines()
        .map(|line| match line.strip_prefix("#include \"") {
            Some(name) => read(name.trim_end_matches('"')),
            None => Ok(format!("{line}\n")),
        });
    Ok(lines.collect::<Result<_, _>>()?)
}

pub fn write() -> Result<()> {
    Ok(fs::write(project::root().join(HEADER), joined()?)?)
}

/// The compiler's flags for each form that this CPU can run. It names the kernels that it cannot.
pub fn host_forms() -> Vec<Flags> {
    let mut forms: Vec<Flags> = vec![
        &[],
        &["-DBWI_FAST=0", "-DBLOOMWIRE_INLINE_BLOCKLISTS=1"],
        &["-U__SIZEOF_INT128__", "-DBLOOMWIRE_INLINE_SPELLINGS=0"],
    ];
    #[cfg(target_arch = "x86_64")]
    for (flags, runs) in [
        (&["-mavx2"], is_x86_feature_detected!("avx2")),
        (&["-mavx512f"], is_x86_feature_detected!("avx512f")),
    ] {
        if runs {
            forms.push(flags);
        } else {
            // The test harness hides what `eprintln!` prints.
            let note =
                format!("untested: this CPU cannot run {flags:?}; see `cargo xtask avx512`\n");
            std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).ok();
        }
    }
    forms
}

pub fn run(rounds: u32) -> Result<()> {
    let (root, archive) = (project::root(), library::build()?.archive);
    let count = format!("-DROUNDS={rounds}");
    let checked = [
        "-O1",
        "-g1",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover=all",
        &count,
    ];
    for form in host_forms() {
        let flags = [&checked, form].concat();
        suite::run(&root.join("tests/c/inline.c"), &archive, &flags)?;
        println!("{form:?}: {rounds} filters agree with the library, under the sanitizers");
    }

    let (sh, dir) = (project::shell()?, project::out_dir("inline")?);
    sh.write_file(dir.join("golden.inc"), golden::source()?)?;
    for [what, gnu, debian, cpu] in EMULATED {
        tools::apt(&[&format!("gcc-{gnu}"), &format!("libc6-dev-{debian}-cross")])?;
        let (qemu, program) = (firmware::qemu(&format!("qemu-{cpu}"))?, dir.join(cpu));
        cmd!(sh, "{gnu}-gcc -std=c99 -O2 -static -Iinclude -I{dir}")
            .args(["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"])
            .args(["tests/inline/vectors.c", "-o"])
            .arg(&program)
            .quiet()
            .run()?;
        cmd!(sh, "{qemu} {program}").quiet().run()?;
        println!("{cpu} ({what}): the golden files answer rightly");
    }
    Ok(())
}
