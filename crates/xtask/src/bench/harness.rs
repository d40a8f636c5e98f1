//! Builds and runs `crates/bench`, with the peers and adapters that the chosen cases need.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

use super::cases::Case;
use crate::{library, project, tools};

pub const BOOST_VERSION: &str = "1.91";
/// From Debian's `wamerican`.
const WORDS: &str = "/usr/share/dict/american-english";

/// One trial's result. What does not apply to it is NaN.
#[derive(Clone, Copy)]
pub struct Figures {
    pub nanoseconds: f64,
    pub bits_per_key: f64,
    pub rate: f64,
}

pub struct Harness {
    pub sh: Shell,
    dir: PathBuf,
    pub portable: PathBuf,
    native: Option<PathBuf>,
}

impl Harness {
    /// The ordinary release build.
    pub fn build() -> Result<Self> {
        let sh = project::shell()?;
        Ok(Self {
            portable: cargo_build(&sh, &project::target_dir(), None)?,
            dir: project::out_dir("bench")?,
            native: None,
            sh,
        })
    }

    pub fn kernels(&self) -> Result<Vec<String>> {
        let names = self.sh.cmd(&self.portable).arg("kernels").read()?;
        Ok(names.lines().map(String::from).collect())
    }

    pub fn prepare(&mut self, cases: &[Case]) -> Result<()> {
        tools::apt(&["libbloom-dev", "libxxhash-dev", "wamerican"])?;
        if cases.iter().any(|case| case.native) {
            let flags = Some("-Ctarget-cpu=native");
            self.native = Some(cargo_build(&self.sh, &self.dir.join("native"), flags)?);
        }
        let contestants = cases.iter().flat_map(Case::contestants);
        let subjects: BTreeSet<&str> = contestants.filter_map(|c| c.split('/').next()).collect();
        subjects.iter().try_for_each(|name| self.adapter(name))
    }

    /// Compiles the subject's adapter, if it has one that is out of date.
    fn adapter(&self, subject: &str) -> Result<()> {
        let (source, flags): (&str, Vec<String>) = match subject {
            "boost" => {
                let spec = format!("libboost-headers={BOOST_VERSION}");
                let include = tools::conda("boost", &["--no-deps", &spec])?.join("include");
                let include = format!("-isystem{}", include.display());
                ("boost", vec!["-march=native".into(), include])
            }
            "libbloom" => ("libbloom", vec!["-lbloom".into()]),
            "c-xxh3" => ("bloomwire", link_bloomwire("BLOCKED")?),
            "c-classic" => ("bloomwire", link_bloomwire("CLASSIC")?),
            _ => return Ok(()),
        };
        let source = format!("crates/bench/adapters/{source}.cpp");
        let object = self.dir.join(format!("{subject}.so"));
        let changed = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        let inputs = [
            &source,
            "crates/bench/adapters/adapter.hpp",
            "crates/xtask/src/bench/harness.rs",
            "include/bloomwire.h",
        ];
        let newest = inputs.map(|input| changed(&project::root().join(input)));
        if newest.iter().all(|&input| input < changed(&object)) {
            return Ok(());
        }
        let common = "-std=c++20 -O3 -DNDEBUG -fPIC -shared -fvisibility=hidden \
                      -Wall -Wextra -Wpedantic -Werror";
        let common = common.split_whitespace();
        let compile = cmd!(self.sh, "c++ {common...} {source} {flags...} -o {object}");
        Ok(compile.quiet().run()?)
    }

    /// Times the trials side by side in one process.
    pub fn time(
        &self,
        native: bool,
        (n, rate, rounds): (u64, f64, u16),
        trials: &BTreeSet<String>,
    ) -> Result<HashMap<String, Figures>> {
        let program = match native {
            true => self.native.as_ref().context("no native build")?,
            false => &self.portable,
        };
        let [n, rate, rounds] = [n.to_string(), rate.to_string(), rounds.to_string()];
        let dir = &self.dir;
        let command = cmd!(
            self.sh,
            "{program} time --n {n} --rate {rate} --rounds {rounds} --words {WORDS} --dir {dir}"
        );
        let output = command
            .args(trials.iter().flat_map(|trial| ["--trial", trial]))
            .secret()
            .read()
            .with_context(|| format!("timing failed at n = {n}, rate {rate}"))?;
        output.lines().map(parse).collect()
    }
}

fn link_bloomwire(kind: &str) -> Result<Vec<String>> {
    let library = library::build()?;
    Ok(vec![
        format!("-DKIND=BLOOMWIRE_KIND_{kind}"),
        format!("-I{}", library.include.display()),
        format!("-Wl,-rpath,{}", library.dir.display()),
        library.shared.display().to_string(),
    ])
}

fn parse(line: &str) -> Result<(String, Figures)> {
    let [trial, nanoseconds, bits_per_key, rate] = line.split('\t').collect::<Vec<_>>()[..] else {
        bail!("the harness printed {line:?}");
    };
    let figures = Figures {
        nanoseconds: nanoseconds.parse()?,
        bits_per_key: bits_per_key.parse()?,
        rate: rate.parse()?,
    };
    Ok((trial.into(), figures))
}

fn cargo_build(sh: &Shell, target_dir: &Path, flags: Option<&str>) -> Result<PathBuf> {
    let build = cmd!(
        sh,
        "cargo build --quiet --release --package bloomwire-bench --target-dir {target_dir}"
    );
    // Flags from the environment would make the portable build something else.
    build
        .env("CARGO_ENCODED_RUSTFLAGS", flags.unwrap_or_default())
        .quiet()
        .run()?;
    Ok(target_dir.join("release/bloomwire-bench"))
}

/// The CPU, the system and the Rust compiler, in a phrase.
pub fn machine(sh: &Shell) -> Result<String> {
    let cpu = cmd!(sh, "lscpu").env("LC_ALL", "C").read()?;
    let field = |name: &str| {
        let line = cpu.lines().find_map(|l| l.trim().strip_prefix(name));
        line.map(|value| value.split(" (").next().unwrap_or(value).trim())
    };
    let known = |name| field(name).unwrap_or("unknown");
    let pages = fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled");
    let pages = pages.unwrap_or_default();
    let rustc = cmd!(sh, "rustc --version").read()?;
    Ok(format!(
        "{} (family {}, model {}), {} {}CPUs, {} of L2 and {} of L3 cache in all, \
         transparent huge pages `{}`, Rust {}",
        known("Model name:"),
        known("CPU family:"),
        known("Model:"),
        known("CPU(s):"),
        field("Hypervisor vendor:").map_or("", |_| "virtual "),
        known("L2 cache:"),
        known("L3 cache:"),
        pages.split(['[', ']']).nth(1).unwrap_or("never"),
        rustc.split(' ').nth(1).context("rustc gave no version")?,
    ))
}
