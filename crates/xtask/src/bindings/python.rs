//! The Python package.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::{WARNINGS, old_glibc};
use crate::{library, notices, project, tools};

const FOLDER: &str = "bindings/python";
/// The oldest Python that the package serves.
const OLDEST: &str = "3.11";
const INTEROP: &str = "../../tests/interop/interop.py";

/// The `bin` folder of the build tools, the linters and the peer.
fn developer_tools() -> Result<PathBuf> {
    let packages = [
        "auditwheel",
        "patchelf",
        "build",
        "hatchling",
        "setuptools>=75",
        "ruff",
        "mypy",
        "rbloom==1.5.4",
    ];
    Ok(tools::venv("python", &packages)?.join("bin"))
}

/// Builds the source archive, and from that a wheel for any Linux with glibc 2.17 or later.
pub fn wheel() -> Result<PathBuf> {
    let (sh, bin) = (project::shell()?, developer_tools()?);
    let dist = project::out_dir("python")?.join("dist");
    let plain = build(&bin, &dist, "-O3", &old_glibc()?.join(" "))?;
    if OS != "linux" {
        return Ok(plain);
    }
    let policy = format!("manylinux_2_17_{ARCH}");
    let repair = cmd!(
        sh,
        "{bin}/auditwheel repair --plat {policy} -w {dist} {plain}"
    );
    let path = std::env::join_paths([bin.as_path(), Path::new("/usr/bin")])?;
    tools::run_installer(repair.env("PATH", path))?;
    sh.remove_path(plain)?;
    find(&dist, "whl")
}

/// Has the Python in `bin` fill `dist` with a source archive and a wheel, and gives the wheel's path.
fn build(bin: &Path, dist: &Path, compiler_flags: &str, linker_flags: &str) -> Result<PathBuf> {
    let sh = project::shell()?;
    sh.remove_path(dist)?;
    let notices = notices::write(&project::out_dir("python")?, &project::host_target()?, &[])?;
    let build = cmd!(sh, "{bin}/python -m build --no-isolation -o {dist}")
        .env("BLOOMWIRE_ARCHIVE", library::build()?.archive)
        .env("BLOOMWIRE_NOTICES", notices)
        .env("CFLAGS", format!("{compiler_flags} {}", WARNINGS.join(" ")))
        .env("LDFLAGS", linker_flags);
    tools::run_installer(build)?;
    find(dist, "whl")
}

fn find(folder: &Path, ending: &str) -> Result<PathBuf> {
    let mut files = project::shell()?.read_dir(folder)?.into_iter();
    let found = files.find(|path| path.extension().is_some_and(|found| found == ending));
    found.with_context(|| format!("no .{ending} file was made"))
}

/// Unpacks a new wheel into a folder for `PYTHONPATH`, and gives that folder.
pub fn package() -> Result<PathBuf> {
    unpack(&wheel()?)
}

fn unpack(wheel: &Path) -> Result<PathBuf> {
    let sh = project::shell()?;
    let site = project::out_dir("python")?.join("site");
    sh.remove_path(&site)?;
    cmd!(sh, "python3 -m zipfile -e {wheel} {site}")
        .quiet()
        .run()?;
    Ok(site)
}

/// A shell in the tests' folder, where `import bloomwire` finds `site`, and Polars is at hand.
fn test_shell(site: &Path) -> Result<Shell> {
    let sh = project::shell()?;
    sh.change_dir(Path::new(FOLDER).join("tests"));
    let polars = tools::private("polars", &["polars"], |sh, folder| {
        let pip = developer_tools()?.join("pip");
        tools::run_installer(cmd!(sh, "{pip} install -q --no-compile -t {folder} polars"))
    })?;
    sh.set_var("PYTHONPATH", std::env::join_paths([site, &polars])?);
    Ok(sh)
}

pub fn check() -> Result<()> {
    let python = tools::data_python()?;
    lint(&python)?;
    let wheel = wheel()?;
    let site = unpack(&wheel)?;
    let sh = test_shell(&site)?;
    notices::check(&site.join("bloomwire"), &[])?;
    // Development mode makes Python's allocator check the extension's use of memory.
    cmd!(sh, "{python} -X dev -m pytest -q --ignore test_spark.py").run()?;
    sanitize(&python)?;
    cross_versions(&wheel)?;
    install(&wheel)
}

/// Runs a wheel that the newest Python builds on the oldest, and `wheel` on the newest.
fn cross_versions(wheel: &Path) -> Result<()> {
    let builders = ["python", "python-build", "hatchling", "setuptools>=75"];
    let newest = tools::conda("newest-python", &builders)?.join("bin");
    let oldest = tools::conda("oldest-python", &[&format!("python={OLDEST}")])?.join("bin");
    let (sh, scratch) = (project::shell()?, tempfile::tempdir()?);
    let by_newest = build(&newest, &scratch.path().join("dist"), "-O1", "")?;
    let program = project::root().join(FOLDER).join("tests/installed.py");
    sh.change_dir(scratch.path());
    for (bin, wheel) in [(oldest, by_newest.as_path()), (newest, wheel)] {
        cmd!(sh, "{bin}/python -m venv --clear venv").run()?;
        let python = scratch.path().join("venv/bin/python");
        cmd!(sh, "{python} -m pip -q install --no-index {wheel}").run()?;
        cmd!(sh, "{python} -I {program}").run()?;
    }
    Ok(())
}

/// Runs the tests of hostile keys, threads and closing with the extension under AddressSanitizer.
fn sanitize(python: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let dist = scratch.path().join("dist");
    let wheel = build(&developer_tools()?, &dist, "-O1 -fsanitize=address", "")?;
    let (sh, site) = (test_shell(scratch.path())?, scratch.path());
    cmd!(sh, "python3 -m zipfile -e {wheel} {site}").run()?;
    // The sanitizer must find C++'s exceptions at its start, since pyarrow throws them.
    let runtime = |name| cmd!(sh, "cc -print-file-name={name}").read();
    let runtimes = [runtime("libasan.so")?, runtime("libstdc++.so")?];
    cmd!(sh, "{python} -m pytest -q test_misuse.py -k 'not fork'")
        .env("LD_PRELOAD", runtimes.join(" "))
        .env("ASAN_OPTIONS", "detect_leaks=0")
        .env("PYTHONMALLOC", "malloc")
        .run()?;
    Ok(())
}

fn lint(python: &Path) -> Result<()> {
    let (sh, bin) = (project::shell()?, developer_tools()?);
    sh.change_dir(FOLDER);
    cmd!(sh, "{bin}/ruff check -q --config ruff.toml . {INTEROP}").run()?;
    cmd!(
        sh,
        "{bin}/ruff format -q --check --config ruff.toml . {INTEROP}"
    )
    .run()?;
    cmd!(sh, "{bin}/mypy --python-executable {python}").run()?;
    Ok(())
}

/// Installs the wheel, the source archive and the last commit, each into a Python that has no other package.
fn install(wheel: &Path) -> Result<()> {
    let (sh, bin) = (Shell::new()?, developer_tools()?);
    let outside = sh.create_temp_dir()?;
    sh.change_dir(outside.path());
    let program = project::root().join(FOLDER).join("tests/installed.py");
    let from_git = format!("git+file://{}", project::root().display());
    let sources = find(&wheel.with_file_name(""), "gz")?;
    let ways = [
        ("wheel", wheel),
        ("sdist", &sources),
        ("git", Path::new(&from_git)),
    ];
    // That the sources build is the point here, and optimising them takes minutes.
    sh.set_var("CARGO_PROFILE_LIB_OPT_LEVEL", "0");
    sh.set_var("CARGO_PROFILE_LIB_LTO", "false");
    for (folder, source) in ways {
        if folder == "git" {
            // The source archive has shown that the library builds.
            sh.set_var("BLOOMWIRE_ARCHIVE", library::build()?.archive);
        }
        cmd!(sh, "python3 -m venv --without-pip {folder}").run()?;
        let python = outside.path().join(folder).join("bin/python");
        cmd!(
            sh,
            "{bin}/pip -q --python {python} install --no-cache-dir {source}"
        )
        .run()?;
        cmd!(sh, "{python} -I {program}").run()?;
    }
    Ok(())
}

pub fn spark() -> Result<()> {
    let (sh, python) = (test_shell(&package()?)?, tools::data_python()?);
    sh.set_var("JAVA_HOME", tools::jdk()?.join("lib/jvm"));
    sh.set_var("PYSPARK_PYTHON", &python);
    cmd!(sh, "{python} -m pytest -q test_spark.py").run()?;
    Ok(())
}

pub fn bench() -> Result<()> {
    let (sh, python) = (project::shell()?, tools::data_python()?);
    let locate = "import sysconfig; print(sysconfig.get_path('platlib'))";
    let bin = developer_tools()?;
    let peer = PathBuf::from(cmd!(sh, "{bin}/python -c {locate}").quiet().read()?);
    sh.set_var("PYTHONPATH", std::env::join_paths([package()?, peer])?);
    cmd!(sh, "{python} -P {FOLDER}/benchmark.py").run()?;
    Ok(())
}
