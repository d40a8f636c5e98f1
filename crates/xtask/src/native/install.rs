//! Lays Bloomwire out in a prefix. No file names the prefix, so it can be moved.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::declarations;
use crate::library::{self, SONAME, SYSTEM_LIBS};
use crate::{notices, project};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The folder of a prefix that holds the licences.
pub const DOCS: &str = "share/doc/bloomwire";

/// The folder of a prefix that holds the Go module.
pub const GO: &str = "share/bloomwire/go";

const CMAKE: &str = "lib/cmake/bloomwire";

pub fn run(prefix: &Path) -> Result<()> {
    prepare(prefix)?;
    let prefix = prefix.canonicalize()?;
    host(&prefix, &project::command()?)?;
    println!("Installed Bloomwire {VERSION} in {}", prefix.display());
    Ok(())
}

/// Everything for this machine, with `command` as the `bloomwire` program.
pub fn host(prefix: &Path, command: &Path) -> Result<()> {
    let (sh, library) = (Shell::new()?, library::build()?);
    let target = project::host_target()?;
    for_archive(prefix, &library.archive, &target)?;
    notices::write(&prefix.join(DOCS), &target, &["--package=bloomwire-cli"])?;

    let lib = prefix.join("lib");
    if cfg!(target_os = "linux") {
        copy(&library.shared, &lib.join(SONAME), "755")?;
        let soname = SONAME;
        cmd!(sh, "ln -sf -- {soname} {lib}/libbloomwire.so")
            .quiet()
            .run()?;
    }

    copy(command, &prefix.join("bin/bloomwire"), "755")?;
    cmd!(sh, "{command} manual -- {prefix}/share")
        .quiet()
        .ignore_stdout()
        .run()?;
    Ok(())
}

/// The static library for `target`, with the headers, licences and package files that go with it.
pub fn for_archive(prefix: &Path, archive: &Path, target: &str) -> Result<()> {
    let sh = project::shell()?;
    copy(archive, &prefix.join("lib/libbloomwire.a"), "644")?;

    let mut files = Vec::from(notices::OWN.map(|name| (project::root().join(name), DOCS)));
    files.push((project::root().join("cmake/bloomwire-cpu.cmake"), CMAKE));
    for (from, to) in [
        ("include", "include"),
        ("bindings/cpp", "include"),
        ("bindings/cpp/bloomwire", "include/bloomwire"),
    ] {
        let headers = sh.read_dir(from)?.into_iter().filter(|path| path.is_file());
        files.extend(headers.map(|header| (header, to)));
    }
    if !target.contains("-none-") {
        let is_source =
            |path: &PathBuf| path.is_file() && !path.to_string_lossy().ends_with("_test.go");
        let module = sh.read_dir("bindings/go")?.into_iter().filter(is_source);
        files.extend(module.map(|file| (file, GO)));
        let plain = declarations::from_header(&sh.read_file("include/bloomwire.h")?)?;
        sh.write_file(prefix.join("include/bloomwire_ffi.h"), plain)?;
    }
    for (file, folder) in files {
        let name = file.file_name().context("a header has no name")?;
        copy(&file, &prefix.join(folder).join(name), "644")?;
    }

    let (pointer_bytes, system_libs, link_flags) = if target.contains("-none-") {
        (4, &[][..], "-Wl,--gc-sections")
    } else {
        (size_of::<usize>(), SYSTEM_LIBS, "")
    };
    for (name, folder) in [
        ("bloomwire.pc", "lib/pkgconfig"),
        ("bloomwire-config.cmake", CMAKE),
        ("bloomwire-config-version.cmake", CMAKE),
    ] {
        let text = sh
            .read_file(format!("cmake/{name}.in"))?
            .replace("@VERSION@", VERSION)
            .replace("@SONAME@", SONAME)
            .replace("@TARGET@", target)
            .replace("@POINTER_BYTES@", &pointer_bytes.to_string())
            .replace("@SYSTEM_LIBS@", &system_libs.join(" "))
            .replace("@LINK_FLAGS@", link_flags);
        sh.write_file(prefix.join(folder).join(name), text)?;
    }
    Ok(())
}

/// Makes the prefix, so that a bad one is refused before the long build.
fn prepare(prefix: &Path) -> Result<()> {
    ensure!(
        !prefix.starts_with("~"),
        "the shell did not expand the ~ in {}: write $HOME",
        prefix.display()
    );
    let lib = prefix.join("lib");
    fs::create_dir_all(&lib)
        .and_then(|()| tempfile::tempfile_in(&lib))
        .with_context(|| format!("cannot write to {}", lib.display()))?;
    Ok(())
}

/// `install` replaces a file without writing into it, since a running program may have it mapped.
fn copy(from: &Path, to: &Path, mode: &str) -> Result<()> {
    let sh = Shell::new()?;
    sh.create_dir(to.parent().context("a file has no folder")?)?;
    Ok(cmd!(sh, "install -m {mode} -- {from} {to}").quiet().run()?)
}
