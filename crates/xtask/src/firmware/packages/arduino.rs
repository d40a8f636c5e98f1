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

/// Each sketch, the header that the commands in its comments make, and what it prints.
pub const SKETCHES: [[&str; 3]; 2] = [
    [
        "DenyList",
        "revoked.h",
        "badge-00042: refused\nbadge-00043: welcome",
    ],
    [
        "DropRepeats",
        "recent.h",
        "1: forwarded\n2: forwarded\n1: dropped",
    ],
];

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

/// Installs the ZIP file as the IDE does, and builds its sketches with the IDE's builder.
pub fn check(outside: &Path) -> Result<()> {
    tools::apt(&[&CORE[..], &["arduino-builder", "arduino-ctags", "unzip"]].concat())?;
    let (sh, zip) = (project::shell()?, pack(outside)?);
    let libraries = outside.join("libraries");
    tools::silently(cmd!(sh, "unzip {zip} -d {libraries}"))?;
    let command = project::debug_command()?;
    for [name, header, wanted] in SKETCHES {
        let build = sh.create_dir(outside.join(name))?;
        let sketch = libraries.join("Bloomwire/examples").join(name);
        sh.copy_file(project::root().join(HALT), &sketch)?;
        sh.change_dir(sketch);

        // The sketch's own instructions must give the header that it comes with.
        let shipped = sh.read_file(header)?;
        sh.remove_path(header)?;
        for line in sh.read_file(format!("{name}.ino"))?.lines() {
            if let Some(arguments) = line.strip_prefix("//     bloomwire ") {
                let script = format!("\"$0\" {arguments}");
                tools::silently(cmd!(sh, "sh -c {script} {command}"))?;
            }
        }
        ensure!(sh.read_file(header)? == shipped, "{header} is stale");

        // Debian's core needs a macro that Debian's compiler gives only to C.
        let mend = "-prefs=compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__";
        tools::silently(cmd!(
            sh,
            "arduino-builder -compile -fqbn arduino:avr:uno -hardware /usr/share/arduino/hardware
             -hardware /usr/share/arduino-builder -tools /usr/bin -libraries {libraries}
             -build-path {build} {mend} {name}.ino"
        ))?;
        run_sketch(&build.join(format!("{name}.ino.elf")), wanted)?;
    }
    Ok(())
}

/// Runs a sketch on an Uno's CPU.
pub fn run_sketch(elf: &Path, wanted: &str) -> Result<()> {
    let printed = emulator::simavr("atmega328p", elf)?;
    ensure!(printed == wanted, "the sketch printed:\n{printed}");
    Ok(())
}
