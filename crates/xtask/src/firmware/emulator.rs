//! The emulators: simavr, and QEMU, which is found or else unpacked into a private folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::tools;

const PACKAGES: [&str; 3] = ["qemu-system-arm", "qemu-system-misc", "qemu-user"];

/// Starts the unpacked program that has this script's name, with the unpacked libraries.
const LAUNCHER: &str = r#"#!/bin/sh
root="$(dirname "$0")/../root"
for folder in "$root"/usr/lib/*-linux-gnu* "$root"/lib/*-linux-gnu*; do
    LD_LIBRARY_PATH="$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
export LD_LIBRARY_PATH
exec "$root/usr/bin/$(basename "$0")" "$@"
"#;

/// The path of a QEMU program, such as `qemu-system-arm`, `qemu-aarch64`, `qemu-arm` or
/// `qemu-s390x`. It needs no environment, so it can be a Cargo runner.
///
/// One on `PATH` is used if there is one. QEMU is never installed, because that can make apt
/// remove a newer `qemu-utils`.
pub fn qemu(program: &str) -> Result<PathBuf> {
    if let Ok(installed) = which::which(program) {
        return Ok(installed);
    }
    let prefix = tools::private("qemu", &PACKAGES, unpack)
        .with_context(|| format!("put QEMU's `{program}` on PATH"))?;
    let launcher = prefix.join("bin").join(program);
    ensure!(launcher.exists(), "QEMU has no program `{program}`");
    Ok(launcher)
}

fn unpack(sh: &Shell, prefix: &Path) -> Result<()> {
    let (_downloads, options) = tools::own_package_lists(sh)?;
    let options = &options;
    let plan = cmd!(
        sh,
        "apt-get {options...} --simulate --no-install-recommends install {PACKAGES...}"
    )
    .read()?;
    let missing = plan
        .lines()
        .filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
    tools::run_installer(cmd!(sh, "apt-get {options...} download -qq {missing...}"))?;

    let root = sh.create_dir(prefix.join("root"))?;
    for package in sh.read_dir(".")? {
        if package.extension().is_some_and(|ending| ending == "deb") {
            cmd!(sh, "dpkg -x {package} {root}").quiet().run()?;
        }
    }
    for program in sh.read_dir(root.join("usr/bin"))? {
        let name = program.file_name().context("a program has no name")?;
        sh.write_file(prefix.join("bin").join(name), LAUNCHER)?;
    }
    Ok(cmd!(sh, "chmod -R +x {prefix}/bin").quiet().run()?)
}

/// Runs a 16 MHz AVR until it sleeps for good, and gives the lines from its serial port.
pub fn simavr(mcu: &str, elf: &Path) -> Result<String> {
    tools::programs(&["simavr"])?;
    let sh = Shell::new()?;
    let simavr = cmd!(sh, "timeout 60 simavr -m {mcu} -f 16000000 {elf}");
    let log = String::from_utf8(simavr.output()?.stderr)?;
    // It shows each line in green, with a dot for each control character.
    let lines = log.split("\x1b[32m").skip(1);
    let lines = lines.filter_map(|line| Some(line.lines().next()?.trim_end_matches('.')));
    Ok(Vec::from_iter(lines).join("\n"))
}
