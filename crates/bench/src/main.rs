//! The measuring half of `cargo xtask bench`, which chooses the trials and reports on them.
//!
//! ```text
//! bloomwire-bench kernels
//! bloomwire-bench billion --n N --rate P
//! bloomwire-bench time --n N --rate P --rounds R --words FILE --dir DIR --trial TRIAL...
//! ```
//!
//! `DIR` holds the compiled adapters, and takes scratch files. `time` prints a line for each
//! trial: its name, nanoseconds, bits per key and measured rate, with tabs between. A trial is
//! `SUBJECT/CALL[@SETTING]/KEYS/OPERATION`, as in `xxh3/batch@avx2/u64/mixed`, or one of `SUITES`'.

mod billion;
mod builds;
mod cuckoo;
mod domains;
mod elastic;
mod fuse;
mod keys;
mod pages;
mod payload;
mod probes;
mod shared;
mod subjects;
mod timing;
mod trial;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use pico_args::Arguments;

use keys::Universe;
use trial::{Operation, Trial};

/// What all the trials of one run share.
pub struct Setup {
    /// The keys that each filter is planned for, and filled with.
    pub n: u64,
    pub rate: f64,
    /// How often each trial takes its turn.
    pub rounds: usize,
    pub universe: Universe,
    pub dir: PathBuf,
}

/// The result of a trial. What does not apply to it is NaN.
pub struct Figures {
    pub nanoseconds: f64,
    pub bits_per_key: f64,
    pub rate: f64,
}

/// Gives a result for each of the trials named.
type Suite = fn(&Setup, &[&str]) -> Result<Vec<Figures>>;

/// Modules that time their own trials, each after the first word of those trials' names.
const SUITES: &[(&str, Suite)] = &[
    ("cuckoo", cuckoo::run),
    ("domains", domains::run),
    ("elastic", elastic::run),
    ("fuse", fuse::run),
    ("payload", payload::run),
    ("shared", shared::run),
];

fn main() -> Result<()> {
    let mut args = Arguments::from_env();
    match args.subcommand()?.as_deref() {
        Some("kernels") => bloomwire::Kernel::available().for_each(|k| println!("{}", k.name())),
        Some("billion") => {
            billion::run(args.value_from_str("--n")?, args.value_from_str("--rate")?)?
        }
        Some("time") => time(args)?,
        _ => bail!("run this through `cargo xtask bench`"),
    }
    Ok(())
}

fn time(mut args: Arguments) -> Result<()> {
    let n = args.value_from_str("--n")?;
    let words: String = args.value_from_str("--words")?;
    let words = fs::read_to_string(&words).with_context(|| format!("could not read {words}"))?;
    let setup = Setup {
        n,
        rate: args.value_from_str("--rate")?,
        rounds: args.value_from_str("--rounds")?,
        universe: Universe::new(&words, n)?,
        dir: args.value_from_str("--dir")?,
    };
    ensure!(setup.rounds > 0, "--rounds must be at least 1");
    let names: Vec<String> = args.values_from_str("--trial")?;
    let unknown = args.finish();
    ensure!(unknown.is_empty(), "unknown arguments: {unknown:?}");

    let mut names: Vec<&str> = names.iter().map(String::as_str).collect();
    let mut take = |prefix| -> Vec<&str> {
        let is_its = |name: &mut &str| name.split('/').next() == Some(prefix);
        names.extract_if(.., is_its).collect()
    };
    let own: Vec<_> = SUITES.iter().map(|suite| take(suite.0)).collect();
    let trials: Result<Vec<Trial>> = names.into_iter().map(Trial::parse).collect();
    let (mut builds, probes): (Vec<Trial>, Vec<Trial>) = trials?
        .into_iter()
        .partition(|trial| trial.operation == Operation::Build);

    let names = |trials: &[Trial]| trials.iter().map(|t| t.name.to_owned()).collect::<Vec<_>>();
    print(&names(&probes), probes::run(&setup, &probes)?);
    builds.sort_by_key(|trial| trial.shape as u8);
    for builds in builds.chunk_by(|a, b| a.shape == b.shape) {
        print(&names(builds), builds::run(&setup, builds)?);
    }
    for ((_, run), names) in SUITES.iter().zip(own) {
        if !names.is_empty() {
            print(&names, run(&setup, &names)?);
        }
    }
    Ok(())
}

fn print(names: &[impl AsRef<str>], figures: Vec<Figures>) {
    for (name, figures) in names.iter().zip(figures) {
        let Figures {
            nanoseconds,
            bits_per_key,
            rate,
        } = figures;
        println!("{}\t{nanoseconds}\t{bits_per_key}\t{rate}", name.as_ref());
    }
}
