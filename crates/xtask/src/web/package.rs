//! The npm package: the wasm build of `libbloomwire`, and the TypeScript over it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::npm::{self, FOLDER};
use crate::{notices, project, tools};

const TARGET: &str = "wasm32-unknown-unknown";

/// Builds `libbloomwire` as an archive of WebAssembly.
fn archive() -> Result<PathBuf> {
    let sh = project::shell()?;
    tools::cargo_for(&sh, "rustc", TARGET, "std,panic_abort")?
        .args(["--quiet", "--package=bloomwire-lib"])
        .args(["--profile=small", "--crate-type=staticlib"])
        .quiet()
        .run()?;
    let built = project::target_dir().join(TARGET);
    Ok(built.join("small/libbloomwire_lib.a"))
}

/// Links only the functions that the TypeScript declares. A `cdylib` would keep all of the C ABI.
fn link(sh: &Shell, archive: &Path) -> Result<PathBuf> {
    let abi = sh.read_file("src/abi.ts")?;
    let exports = abi
        .lines()
        .filter_map(|line| line.trim().strip_prefix("bloomwire_")?.split_once('('))
        .map(|(name, _)| format!("--export=bloomwire_{name}"));
    let libraries = cmd!(sh, "rustc --print target-libdir").read()?;
    let linker = Path::new(&libraries).with_file_name("bin/rust-lld");
    let wasm = project::out_dir("js")?.join("bloomwire.wasm");
    cmd!(sh, "{linker} -flavor wasm {archive} {exports...} -o {wasm}")
        .args(["--no-entry", "--strip-all", "--compress-relocations"])
        .args(["--stack-first", "-z", "stack-size=1048576"])
        .quiet()
        .run()?;
    Ok(wasm)
}

/// Builds the npm package, and gives its folder. Its entry is `dist/index.js`.
pub fn package() -> Result<PathBuf> {
    let lock = File::create(project::out_dir("js")?.join("lock"))?;
    lock.lock()?;
    let archive = archive()?;
    let sh = npm::shell(FOLDER)?;
    let mut inputs = sh.read_dir("src")?;
    inputs.extend(sh.read_dir("scripts")?);
    inputs.extend(["tsconfig.json", "package-lock.json"].map(|name| sh.current_dir().join(name)));
    let changed = |path: &PathBuf| fs::metadata(path).and_then(|status| status.modified()).ok();
    // Another task may be running what is there, so it is left alone unless it is stale.
    let built = changed(&sh.current_dir().join("dist/index.js"));
    if built < inputs.iter().chain([&archive]).filter_map(changed).max() {
        sh.remove_path("dist")?;
        notices::write_all(&sh.current_dir(), TARGET)?;
        let (wasm, tsc) = (link(&sh, &archive)?, npm::tool("tsc"));
        tools::run_installer(cmd!(sh, "node scripts/embed.js {wasm}"))?;
        tools::run_installer(cmd!(sh, "{tsc} --noEmitOnError"))?;
    }
    Ok(sh.current_dir())
}

pub fn check() -> Result<()> {
    tools::apt(&["acl"])?;
    package()?;
    let (sh, out) = (npm::shell(FOLDER)?, project::out_dir("js")?);
    npm::lint(&sh)?;
    let name = cmd!(sh, "npm pack --silent --pack-destination {out}").read()?;
    let tarball = out.join(name);
    sh.set_var("BLOOMWIRE_TARBALL", &tarball);
    npm::test(&sh)?;
    println!("{}", tarball.display());
    Ok(())
}
