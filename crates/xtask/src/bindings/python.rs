//! The Python package.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::WARNINGS;
use crate::{library, notices, project, tools};

const FOLDER: &str = "bindings/python";
const INTEROP: &str = "../../tests/interop/interop.py";

/// The `bin` folder of the build tools, the linters and the peer.
fn developer_tools() -> Result<PathBuf> {
    let packages = [
        "build",
        "hatchling",
        "setuptools>=75",
        "ruff",
        "mypy",
        "rbloom==1.5.4",
    ];
    Ok(tools::venv("python", &packages)?.join("bin"))
}

/// Builds the source archive, and the wheel from that.
pub fn wheel() -> Result<PathBuf> {
    let (sh, bin) = (project::shell()?, developer_tools()?);
    let out = project::out_dir("python")?;
    let dist = out.join("dist");
    sh.remove_path(&dist)?;
    let notices = notices::write(&out, &project::host_target()?, &[])?;
    let build = cmd!(sh, "{bin}/python -m build --no-isolation -o {dist}")
        .env("BLOOMWIRE_ARCHIVE", library::build()?.archive)
        .env("BLOOMWIRE_NOTICES", notices)
        .env("CFLAGS", format!("-O3 {}", WARNINGS.join(" ")));
    tools::run_installer(build)?;
    let is_wheel = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "whl");
    let files = sh.read_dir(dist)?;
    files
        .into_iter()
        .find(is_wheel)
        .context("no wheel was made")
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

/// A shell in the tests' folder, where `import bloomwire` finds `site`.
fn test_shell(site: &Path) -> Result<Shell> {
    let sh = project::shell()?;
    sh.change_dir(Path::new(FOLDER).join("tests"));
    sh.set_var("PYTHONPATH", site);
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
    install(&wheel)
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

/// Installs the wheel, and then the last commit, into a Python that has no other package.
fn install(wheel: &Path) -> Result<()> {
    let (sh, bin) = (Shell::new()?, developer_tools()?);
    let outside = sh.create_temp_dir()?;
    sh.change_dir(outside.path());
    let program = project::root().join(FOLDER).join("tests/installed.py");
    let from_git = format!("git+file://{}", project::root().display());
    for (folder, source) in [("wheel", wheel), ("git", Path::new(&from_git))] {
        cmd!(sh, "python3 -m venv --without-pip {folder}").run()?;
        let python = outside.path().join(folder).join("bin/python");
        cmd!(sh, "{bin}/pip -q --python {python} install {source}").run()?;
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
