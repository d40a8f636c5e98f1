//! Builds and runs `crates/bench`, with the peers and adapters that the chosen cases need.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

use super::case::{Build, Case, Figures};
use crate::library::{self, Library};
use crate::{project, tools};

pub const BOOST_VERSION: &str = "1.91";
/// From Debian's `wamerican`.
const WORDS: &str = "/usr/share/dict/american-english";

pub struct Harness {
    pub sh: Shell,
    dir: PathBuf,
    pub portable: PathBuf,
    /// The program of each build that is prepared.
    programs: BTreeMap<Build, PathBuf>,
}

impl Harness {
    /// The ordinary release build.
    pub fn build() -> Result<Self> {
        let sh = project::shell()?;
        Ok(Self {
            portable: cargo_build(&sh, &project::target_dir(), None)?,
            dir: project::out_dir("bench")?,
            programs: BTreeMap::new(),
            sh,
        })
    }

    pub fn kernels(&self) -> Result<Vec<String>> {
        let names = self.sh.cmd(&self.portable).arg("kernels").read()?;
        Ok(names.lines().map(String::from).collect())
    }

    pub fn prepare(&mut self, cases: &[Case]) -> Result<()> {
        tools::apt(&["libbloom-dev", "libxxhash-dev", "mawk", "time", "wamerican"])?;
        let builds: BTreeSet<Build> = cases.iter().map(|case| case.build).collect();
        for build in builds {
            let dir = self.dir.join(build.name());
            fs::create_dir_all(&dir)?;
            let program = match build {
                Build::Portable => self.portable.clone(),
                Build::Command => project::command()?,
                _ => cargo_build(
                    &self.sh,
                    &dir,
                    Some(&format!("-Ctarget-cpu={}", cpu(build))),
                )?,
            };
            self.programs.insert(build, program);
            let own = cases.iter().filter(|case| case.build == build);
            let contestants = own.flat_map(Case::contestants);
            for subject in BTreeSet::from_iter(contestants.filter_map(|c| c.split('/').next())) {
                self.adapter(subject, build, &dir)?;
            }
        }
        Ok(())
    }

    /// Compiles the subject's adapter, if it has one that is out of date.
    fn adapter(&self, subject: &str, build: Build, dir: &Path) -> Result<()> {
        let ours = |macros: &[&str]| -> Result<Vec<String>> {
            let kernel = (build == Build::Avx2).then_some(r#"KERNEL="avx2""#);
            let macros = macros.iter().copied().chain(kernel);
            Ok(macros
                .map(|text| format!("-D{text}"))
                .chain(link_bloomwire()?)
                .collect())
        };
        let boost = || -> Result<Vec<String>> {
            let spec = format!("libboost-headers={BOOST_VERSION}");
            let include = tools::conda("boost", &["--no-deps", &spec])?.join("include");
            Ok(vec![format!("-isystem{}", include.display())])
        };
        let (blocked, classic) = ("KIND=BLOOMWIRE_KIND_BLOCKED", "KIND=BLOOMWIRE_KIND_CLASSIC");
        let (xxh3, mix64) = ("HASH=BLOOMWIRE_HASH_XXH3", "HASH=BLOOMWIRE_HASH_MIX64");
        let (source, mut flags) = match subject {
            "boost" => ("boost", boost()?),
            "libbloom" => ("libbloom", vec!["-lbloom".into()]),
            "c-xxh3" => ("bloomwire", ours(&[blocked, xxh3])?),
            "c-mix64" => ("bloomwire", ours(&[blocked, mix64])?),
            "c-classic" => ("bloomwire", ours(&[classic, xxh3])?),
            "inline-mix64" => ("bloomwire", ours(&[blocked, mix64, "INLINE"])?),
            "cpp-mix64" => ("typed", ours(&[])?),
            _ => return Ok(()),
        };
        if build != Build::Portable || source == "boost" {
            flags.push(format!("-march={}", cpu(build)));
        }
        let object = dir.join(format!("{subject}.so"));
        let changed = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        let mut inputs = vec![project::root().join("crates/xtask/src/bench/harness.rs")];
        for folder in ["crates/bench/adapters", "include", "bindings/cpp/bloomwire"] {
            inputs.extend(self.sh.read_dir(folder)?);
        }
        if inputs.iter().all(|input| changed(input) < changed(&object)) {
            return Ok(());
        }
        let common = "-std=c++20 -O3 -DNDEBUG -fPIC -shared -fvisibility=hidden \
                      -Wall -Wextra -Wpedantic -Werror -Iinclude -Ibindings/cpp";
        let common = common.split_whitespace();
        let compile = cmd!(
            self.sh,
            "c++ {common...} crates/bench/adapters/{source}.cpp {flags...} -o {object}"
        );
        Ok(compile.quiet().run()?)
    }

    /// Times the trials side by side in one process.
    pub fn time(
        &self,
        build: Build,
        (n, rate, rounds): (u64, f64, u16),
        trials: &BTreeSet<String>,
    ) -> Result<HashMap<String, Figures>> {
        let program = self.programs.get(&build).context("no such build")?;
        let dir = self.dir.join(build.name());
        if build == Build::Command {
            return super::command::time(program, &dir, (n, rounds), trials);
        }
        let [n, rate, rounds] = [n.to_string(), rate.to_string(), rounds.to_string()];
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

/// The CPU's name to both compilers.
fn cpu(build: Build) -> &'static str {
    match build {
        Build::Portable | Build::Native | Build::Command => "native",
        Build::Avx2 => "x86-64-v3",
    }
}

fn link_bloomwire() -> Result<Vec<String>> {
    static LIBRARY: OnceLock<Library> = OnceLock::new();
    let library = match LIBRARY.get() {
        Some(library) => library,
        None => {
            let built = library::build()?;
            LIBRARY.get_or_init(|| built)
        }
    };
    Ok(vec![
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
