//! The Go module.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::manual_code;
use crate::native::install::{self, GO};
use crate::{library, project, tools};

const FOLDER: &str = "bindings/go";

/// A shell whose `go` builds against a new prefix, and that prefix.
fn shell() -> Result<(Shell, PathBuf)> {
    tools::apt(&["pkg-config"])?;
    let (sh, prefix) = (project::shell()?, project::out_dir("go")?.join("prefix"));
    let go = tools::conda("go", &["go-nocgo>=1.24"])?.join("bin");
    sh.remove_path(&prefix)?;
    let archive = library::build()?.archive;
    install::for_archive(&prefix, &archive, &project::host_target()?)?;
    let path = sh.var_os("PATH").unwrap_or_default();
    let path = std::iter::once(go).chain(std::env::split_paths(&path));
    sh.set_var("PATH", std::env::join_paths(path)?);
    sh.set_var("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"));
    // Go's cache does not see the library change, but it does see the flags.
    let sum = cmd!(sh, "cksum")
        .stdin(sh.read_binary_file(archive)?)
        .read()?;
    let flags = format!("-O2 -Wall -Werror -DLIBRARY_{}", sum.replace(' ', "_"));
    for (name, value) in [
        ("CGO_ENABLED", "1"),
        ("CC", "cc"),
        ("CGO_CFLAGS", &flags),
        ("GOPROXY", "off"),
        ("GOFLAGS", "-buildvcs=false"),
    ] {
        sh.set_var(name, value);
    }
    Ok((sh, prefix))
}

/// Builds a program of one file in `folder`, as a user of an installed prefix does.
pub fn program(source: &str, folder: &Path) -> Result<PathBuf> {
    let (sh, prefix) = shell()?;
    sh.write_file(folder.join("main.go"), source)?;
    sh.change_dir(folder);
    cmd!(sh, "go mod init program").ignore_stderr().run()?;
    cmd!(
        sh,
        "go mod edit -require=bloomwire@v0.0.0 -replace=bloomwire={prefix}/{GO}"
    )
    .run()?;
    cmd!(sh, "go vet").run()?;
    cmd!(sh, "go build").run()?;
    Ok(folder.join("program"))
}

pub fn check() -> Result<()> {
    let (sh, _) = shell()?;
    let untidy = cmd!(sh, "gofmt -l {FOLDER} tests/interop").read()?;
    ensure!(untidy.is_empty(), "run gofmt on {untidy}");
    sh.change_dir(FOLDER);
    cmd!(sh, "go vet").run()?;
    cmd!(sh, "go test -race")
        .env("GOEXPERIMENT", "cgocheck2")
        .run()?;

    let (imports, body) = manual_code("docs/languages/go.md", "go")?;
    let outside = sh.create_temp_dir()?;
    let must =
        "func must[T any](value T, err error) T { if err != nil { panic(err) }; return value }";
    let source = format!("package main\n{imports}{must}\nfunc main() {{\n{body}}}\n");
    let program = program(&source, outside.path())?;
    sh.change_dir(outside.path());
    let printed = cmd!(sh, "{program}").read()?;
    let promised = body.lines().filter(|line| line.starts_with("fmt.Println"));
    let promised = promised.filter_map(|line| Some(line.rsplit_once(" // ")?.1));
    ensure!(
        printed.lines().eq(promised),
        "the manual printed:\n{printed}"
    );
    Ok(())
}

pub fn bench() -> Result<()> {
    tools::apt(&["golang-github-willf-bloom-dev"])?;
    let (sh, prefix) = shell()?;
    // Debian's Go libraries are laid out for GOPATH.
    let workspace = sh.create_temp_dir()?;
    let sources = sh.create_dir(workspace.path().join("src"))?;
    cmd!(sh, "cp -r {prefix}/{GO} {sources}/bloomwire")
        .quiet()
        .run()?;
    let peer = sh.create_dir(sources.join("github.com/bits-and-blooms/bloom"))?;
    let packaged = "/usr/share/gocode/src/github.com/bits-and-blooms/bloom";
    cmd!(sh, "cp -rL {packaged} {peer}/v3").quiet().run()?;
    sh.set_var(
        "GOPATH",
        std::env::join_paths([workspace.path(), Path::new("/usr/share/gocode")])?,
    );
    sh.set_var("GO111MODULE", "off");
    Ok(cmd!(sh, "go run {FOLDER}/benchmark/main.go")
        .quiet()
        .run()?)
}
