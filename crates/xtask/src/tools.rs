//! Installs what the wider suites need. Nothing here removes or downgrades a package.
//!
//! Private tools live in `$BLOOMWIRE_TOOLS`, or else in `bloomwire-tools` in the user's cache.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use xshell::{Cmd, Shell, TempDir, cmd};

/// Together, 20 minutes.
const LOCK_PAUSE: Duration = Duration::from_secs(2);
const LOCK_ATTEMPTS: u32 = 600;

fn dir() -> Result<PathBuf> {
    let dir = match env::var_os("BLOOMWIRE_TOOLS") {
        Some(dir) => dir.into(),
        None => env::home_dir()
            .context("no home folder: set BLOOMWIRE_TOOLS")?
            .join(".cache/bloomwire-tools"),
    };
    fs::create_dir_all(&dir)?;
    Ok(dir)
}

/// Holds off other tasks that install `name`, until the result is dropped.
fn lock(name: &str) -> Result<File> {
    let file = File::create(dir()?.join(format!("{name}.lock")))?;
    file.lock()?;
    Ok(file)
}

/// Gives the folder of the private tool `name`. `install` makes that folder, unless it already
/// did so for the same `recipe`.
pub fn private(
    name: &str,
    recipe: &[&str],
    install: impl FnOnce(&Shell, &Path) -> Result<()>,
) -> Result<PathBuf> {
    let _lock = lock(name)?;
    let prefix = dir()?.join(name);
    let stamp = prefix.join(".recipe");
    let recipe = recipe.join(" ");
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&recipe) {
        let sh = Shell::new()?;
        sh.remove_path(&prefix)?;
        install(&sh, &prefix).with_context(|| format!("could not install {name} ({recipe})"))?;
        fs::write(stamp, recipe)?;
    }
    Ok(prefix)
}

/// Runs an installer. Its chatter goes to standard error, to keep `--json` output clean.
pub fn run_installer(installer: Cmd<'_>) -> Result<()> {
    eprintln!("$ {installer}");
    let name = installer.to_string();
    let status = std::process::Command::from(installer)
        .stdout(std::io::stderr())
        .status()
        .with_context(|| format!("could not start `{name}`"))?;
    ensure!(status.success(), "`{name}` failed");
    Ok(())
}

/// Installs the Debian packages that are missing; without root, names them.
pub fn apt(packages: &[&str]) -> Result<()> {
    let sh = Shell::new()?;
    let missing = || -> Vec<&str> {
        let is_missing = |package: &&str| {
            let query = cmd!(sh, "dpkg-query -W '-f=${Status}' {package}");
            !query
                .ignore_stderr()
                .read()
                .is_ok_and(|status| status.ends_with("ok installed"))
        };
        packages.iter().copied().filter(is_missing).collect()
    };
    if missing().is_empty() {
        return Ok(());
    }
    let _lock = lock("apt")?;
    let missing = missing();
    let advice = format!("install these Debian packages: {}", missing.join(" "));
    ensure!(cmd!(sh, "id -u").read()? == "0", advice);
    let install = ["install", "-y", "--no-remove", "--no-install-recommends"];
    apt_get(&["update"])
        .and_then(|()| apt_get(&[&install[..], &missing].concat()))
        .context(advice)
}

/// Installs the programs that are not on `PATH`, from the Debian packages of the same names.
pub fn programs(names: &[&str]) -> Result<()> {
    let mut missing = names.to_vec();
    missing.retain(|name| which::which(name).is_err());
    apt(&missing)
}

/// Moves to a scratch folder and fetches apt's package lists into it, which needs neither root nor
/// apt's lock. Gives the folder, and the options that have apt use it.
pub fn own_package_lists(sh: &Shell) -> Result<(TempDir, [String; 2])> {
    let folder = sh.create_temp_dir()?;
    sh.change_dir(folder.path());
    let options = [
        format!("-oDir::State::Lists={}", sh.create_dir("lists")?.display()),
        format!("-oDir::Cache={}", folder.path().display()),
    ];
    run_installer(cmd!(sh, "apt-get update -qq").args(&options))?;
    Ok((folder, options))
}

fn apt_get(arguments: &[&str]) -> Result<()> {
    let sh = Shell::new()?;
    let apt = cmd!(sh, "apt-get -qq {arguments...}").env("DEBIAN_FRONTEND", "noninteractive");
    eprintln!("$ {apt}");
    when_unlocked(&apt.env("LC_ALL", "C").ignore_status(), LOCK_PAUSE)
}

/// Runs apt, and again after `pause` while another package manager has one of its locks. Apt's own
/// timeout covers neither the lock on its lists nor that on its downloads.
fn when_unlocked(apt: &Cmd<'_>, pause: Duration) -> Result<()> {
    for attempt in 0..LOCK_ATTEMPTS {
        let output = apt.output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            return Ok(());
        }
        ensure!(
            complaint.contains("Could not get lock"),
            "`{apt}` failed:\n{complaint}"
        );
        if attempt == 0 {
            eprintln!("{complaint}waiting for the lock");
        }
        thread::sleep(pause);
    }
    bail!("another package manager has kept apt's lock for too long")
}

/// Gives the prefix of a private conda-forge environment. `specs` may start with flags.
pub fn conda(name: &str, specs: &[&str]) -> Result<PathBuf> {
    private(name, specs, |sh, prefix| {
        which::which("micromamba").context("this task needs `micromamba` on PATH")?;
        run_installer(cmd!(
            sh,
            "micromamba create -qy -p {prefix} -c conda-forge {specs...}"
        ))
    })
}

/// Gives the prefix of a private Python environment that holds `requirements`.
pub fn venv(name: &str, requirements: &[&str]) -> Result<PathBuf> {
    private(name, requirements, |sh, prefix| {
        run_installer(cmd!(sh, "python3 -m venv {prefix}"))?;
        run_installer(cmd!(
            sh,
            "{prefix}/bin/pip install -q --no-compile {requirements...}"
        ))
    })
}

/// A Python that has NumPy, Arrow, pandas, DuckDB, Spark and pytest.
pub fn data_python() -> Result<PathBuf> {
    let packages = [
        "pyspark==4.3.0",
        "pyarrow==27.0.0",
        "duckdb==2.0.1",
        "pandas",
        "numpy",
        "pytest",
    ];
    Ok(venv("spark", &packages)?.join("bin/python"))
}

/// The prefix of a JDK that has the foreign function API.
pub fn jdk() -> Result<PathBuf> {
    conda("jdk", &["openjdk=25"])
}

/// The folder of Go's programs.
pub fn go() -> Result<PathBuf> {
    Ok(conda("go", &["go-nocgo>=1.24"])?.join("bin"))
}

/// The source of Rust's standard crates, unless `target` is installed and so needs none.
pub fn rust_source(target: &str) -> Result<Option<PathBuf>> {
    let sh = Shell::new()?;
    if Path::new(&cmd!(sh, "rustc --print target-libdir --target {target}").read()?).exists() {
        return Ok(None);
    }
    let rustc = cmd!(sh, "rustc --version").read()?;
    let version = rustc.split(' ').nth(1).context("rustc gave no version")?;
    let source = conda("rust-src", &["--no-deps", &format!("rust-src={version}")])
        .with_context(|| format!("run `rustup target add {target}`"))?;
    Ok(Some(source.join("lib/rustlib/src/rust/library")))
}

/// Starts `cargo SUBCOMMAND --target TARGET`. Where the target is not installed, the standard
/// crates named by `build_std` (`core`, `std,panic_abort`, …) are built from source.
pub fn cargo_for<'a>(
    sh: &'a Shell,
    subcommand: &str,
    target: &str,
    build_std: &str,
) -> Result<Cmd<'a>> {
    let cargo = cmd!(sh, "cargo {subcommand} --target {target}");
    Ok(match rust_source(target)? {
        None => cargo,
        Some(source) => cargo
            .arg(format!("-Zbuild-std={build_std}"))
            .env("RUSTC_BOOTSTRAP", "1")
            .env("__CARGO_TESTS_ONLY_SRC_ROOT", source),
    })
}

/// Runs a build tool, and shows what it printed only if it fails.
pub fn silently(tool: Cmd<'_>) -> Result<()> {
    let tool = tool.ignore_status();
    let output = tool.output()?;
    ensure!(
        output.status.success(),
        "`{tool}` failed:\n{}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );
    Ok(())
}

/// Gives the path of a program from crates.io. It is built without optimisation, which is quicker
/// than the time that optimising would save.
pub fn cargo_install(name: &str, version: &str) -> Result<PathBuf> {
    let prefix = private(name, &[version], |sh, prefix| {
        let install = cmd!(
            sh,
            "cargo install --quiet --locked --debug --root {prefix} {name}@{version}"
        );
        run_installer(install.env("CARGO_PROFILE_DEV_DEBUG", "false"))
    })?;
    Ok(prefix.join("bin").join(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn apt_is_tried_again_only_while_it_is_locked() {
        let sh = Shell::new().unwrap();
        let folder = sh.create_temp_dir().unwrap();
        sh.change_dir(folder.path());
        let script = r#"printf x >> $1; [ $(cat $1) = xxx ] || { echo "E: $0" >&2; exit 100; }"#;
        let run = |complaint: &str, tally: &str| {
            let apt = cmd!(sh, "sh -c {script} {complaint} {tally}").ignore_status();
            when_unlocked(&apt, Duration::ZERO)
        };
        run("Could not get lock /var/lib/apt/lists/lock", "locked").unwrap();
        let error = run("Unable to locate package", "missing").unwrap_err();
        assert!(error.to_string().contains("Unable to locate package"));
        assert_eq!(sh.read_file("missing").unwrap(), "x");
    }
}
