//! Builds `libbloomwire` for this machine, so that it links like a C library.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::cmd;

use crate::project;

/// The shared library's name at run time. The number changes only if the ABI breaks.
pub const SONAME: &str = "libbloomwire.so.2";

/// What a program that links the archive needs besides.
pub const SYSTEM_LIBS: &[&str] = &["-lpthread", "-ldl", "-lm"];

pub struct Library {
    /// The folder of `bloomwire.h`.
    pub include: PathBuf,
    /// The folder of the libraries, and of a file named [`SONAME`].
    pub dir: PathBuf,
    pub archive: PathBuf,
    pub shared: PathBuf,
}

/// The functions that the header declares.
pub fn functions() -> Result<Vec<String>> {
    let header = fs::read_to_string(project::root().join("include/bloomwire.h"))?;
    let declarations = header
        .lines()
        .filter(|line| line.starts_with(char::is_alphabetic));
    let names = declarations.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
    Ok(names
        .filter(|name| name.starts_with("bloomwire_"))
        .map(String::from)
        .collect())
}

/// Builds both libraries. Tests may call this at the same time.
pub fn build() -> Result<Library> {
    let (sh, dir) = (project::shell()?, project::out_dir("lib")?);
    let lock = File::create(dir.join("lock"))?;
    lock.lock()?;

    let linux = cfg!(target_os = "linux");
    let soname = linux.then(|| format!("-Clink-arg=-Wl,-soname,{SONAME}"));
    cmd!(
        sh,
        "cargo rustc --quiet --profile lib --package bloomwire-lib -- {soname...}"
    )
    .quiet()
    .run()?;

    let built = project::target_dir().join("lib");
    let library = Library {
        include: project::root().join("include"),
        archive: dir.join("libbloomwire.a"),
        shared: dir.join(format!("{DLL_PREFIX}bloomwire{DLL_SUFFIX}")),
        dir,
    };
    let cargo_archive = built.join("libbloomwire_lib.a");
    let changed = |path: &Path| fs::metadata(path).and_then(|status| status.modified()).ok();
    let header = library.include.join("bloomwire.h");
    if changed(&library.archive) < changed(&cargo_archive).max(changed(&header)) {
        let shared = built.join(format!("{DLL_PREFIX}bloomwire_lib{DLL_SUFFIX}"));
        for copy in [&library.shared, &library.dir.join(SONAME)] {
            sh.remove_path(copy)?; // a running program may have it mapped
            sh.copy_file(&shared, copy)?;
        }
        if linux {
            seal("hosted", &cargo_archive, &library.archive, str::to_owned)?;
        } else {
            sh.copy_file(&cargo_archive, &library.archive)?;
        }
    }
    Ok(library)
}

/// Makes `archive` from Cargo's, with only our functions in it. `system` is `hosted` or
/// `bare-metal`, and `tool` names the target's binutils.
pub fn seal(
    system: &str,
    cargo_archive: &Path,
    archive: &Path,
    tool: impl Fn(&str) -> String,
) -> Result<()> {
    let (sh, tools) = (project::shell()?, ["ld", "objcopy", "ar"].map(tool));
    let script = cmd!(
        sh,
        "sh cmake/seal.sh {system} {cargo_archive} {archive} {tools...}"
    );
    Ok(script.quiet().run()?)
}
