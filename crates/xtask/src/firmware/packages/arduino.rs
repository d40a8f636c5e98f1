//! `bloomwire_inline.h` as a library for the Arduino IDE and PlatformIO.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::firmware::emulator;
use crate::{notices, project, tools};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const FOLDER: &str = "packages/arduino";

/// Makes a sketch end, so that its output can be read.
pub const HALT: &str = "tests/firmware/halt_sketch.cpp";

/// Debian's packages for building a sketch.
pub const CORE: [&str; 3] = ["gcc-avr", "avr-libc", "arduino-core-avr"];

/// Writes the library's ZIP file into `dir`, and gives its path.
pub fn pack(dir: &Path) -> Result<PathBuf> {
    tools::programs(&["zip"])?;
    let (sh, scratch) = (project::shell()?, tempfile::tempdir()?);
    let library = scratch.path().join("Bloomwire");
    tools::silently(cmd!(sh, "cp -R {FOLDER} {library}"))?;
    for manifest in ["library.properties", "library.json"].map(|name| library.join(name)) {
        sh.write_file(
            &manifest,
            sh.read_file(&manifest)?.replace("@VERSION@", VERSION),
        )?;
    }
    sh.copy_file(
        "include/bloomwire_inline.h",
        sh.create_dir(library.join("src"))?,
    )?;
    for licence in notices::OWN {
        sh.copy_file(licence, &library)?;
    }
    let zip = dir.join(format!("bloomwire-{VERSION}-arduino.zip"));
    sh.remove_path(&zip)?;
    sh.change_dir(scratch.path());
    tools::silently(cmd!(sh, "zip -rX {zip} Bloomwire"))?;
    Ok(zip)
}

/// Installs the ZIP file as the IDE does, and builds its sketch with the IDE's builder.
pub fn check(outside: &Path) -> Result<()> {
    tools::apt(&[&CORE[..], &["arduino-builder", "arduino-ctags", "unzip"]].concat())?;
    let (sh, zip) = (project::shell()?, pack(outside)?);
    let (libraries, build) = (
        outside.join("libraries"),
        sh.create_dir(outside.join("build"))?,
    );
    tools::silently(cmd!(sh, "unzip {zip} -d {libraries}"))?;
    let sketch = libraries.join("Bloomwire/examples/DenyList");
    sh.copy_file(HALT, &sketch)?;
    sh.change_dir(sketch);

    // The sketch's own instructions must give the list that it comes with.
    let (command, list) = (project::debug_command()?, sh.read_file("revoked.h")?);
    for line in sh.read_file("DenyList.ino")?.lines() {
        if let ["//", "bloomwire", arguments @ ..] = &Vec::from_iter(line.split_whitespace())[..] {
            tools::silently(cmd!(sh, "{command} {arguments...}"))?;
        }
    }
    ensure!(
        sh.path_exists("revoked.bloom") && sh.read_file("revoked.h")? == list,
        "the sketch's revoked.h is stale"
    );

    // Debian's core needs a macro that Debian's compiler gives only to C.
    let mend = "-prefs=compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__";
    tools::silently(cmd!(
        sh,
        "arduino-builder -compile -fqbn arduino:avr:uno -hardware /usr/share/arduino/hardware
         -hardware /usr/share/arduino-builder -tools /usr/bin -libraries {libraries}
         -build-path {build} {mend} DenyList.ino"
    ))?;
    run_sketch(&build.join("DenyList.ino.elf"))
}

/// Runs the sketch on an Uno's CPU.
pub fn run_sketch(elf: &Path) -> Result<()> {
    let printed = emulator::simavr("atmega328p", elf)?;
    ensure!(
        printed == "badge-00042: refused\nbadge-00043: welcome",
        "the sketch printed:\n{printed}"
    );
    Ok(())
}
