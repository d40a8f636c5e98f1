//! The libraries under test, behind one interface. It takes many keys at once, so each library's
//! own loop is compiled for each shape of key, with no dispatch of ours inside it.

mod adapter;
mod lines;
mod ours;
mod peers;
mod single;

use anyhow::{Result, ensure};
use bloomwire::hash::{HashType, Mix64, SipHash13, Verbatim, Xxh3};
use bloomwire::{Filter, HashFunction, Hasher, Kind, Typed, kinds::Blocked, plan};

use crate::Setup;
use crate::keys::Keys;
use crate::pages::huge;

/// How keys reach the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Single,
    Batch,
    TwoThreads,
}

pub trait Subject: Send {
    fn bits(&self) -> u64;

    fn clear(&mut self);

    fn insert(&mut self, keys: Keys, call: Call) -> Result<()>;

    /// `answers` has a place for each key.
    fn query(&self, keys: Keys, call: Call, answers: &mut [bool]) -> Result<()>;

    /// The call for untimed work.
    fn fastest_call(&self) -> Call;

    /// Takes a setting, or goes back to the default.
    fn tune(&mut self, setting: Option<&str>) -> Result<()> {
        ensure!(setting.is_none(), "this subject has no settings");
        Ok(())
    }

    /// Whether it takes no other keys than integers.
    fn ints_only(&self) -> bool {
        false
    }

    /// False for a baseline, whose answers mean nothing.
    fn is_filter(&self) -> bool {
        true
    }
}

fn inlined<H: HashType>(n: u64, rate: f64) -> Result<Box<dyn Subject>> {
    Ok(Box::new(ours::Inlined(Typed::<Blocked, H>::new(n, rate)?)))
}

/// An empty filter for the setup's keys and rate, or the rate in a name such as `classic:1e-6`.
/// A name that is not Rust code's is an adapter's.
pub fn create(name: &str, setup: &Setup) -> Result<Box<dyn Subject>> {
    let (name, rate) = match name.split_once(':') {
        Some((name, rate)) => (name, rate.parse()?),
        None => (name, setup.rate),
    };
    let n = setup.n;
    let ours = |kind, function| Filter::create(plan(kind, n, rate)?, Hasher::new(function));
    let verbatim = |function| {
        Filter::create(
            plan(Kind::Blocked, n, rate)?,
            Hasher::new(function).with_verbatim(true),
        )
    };
    Ok(match name {
        "defaults" => Box::new(Filter::new(n, rate)?),
        "xxh3" => Box::new(ours(Kind::Blocked, HashFunction::Xxh3)?),
        "defaults-verbatim" => Box::new(verbatim(HashFunction::default())?),
        "xxh3-verbatim" => Box::new(verbatim(HashFunction::Xxh3)?),
        "mix64" => Box::new(ours(Kind::Blocked, HashFunction::Mix64)?),
        "classic" => Box::new(ours(Kind::Classic, HashFunction::default())?),
        "counting" => Box::new(ours(Kind::Counting, HashFunction::default())?),
        "rust-mix64" => Box::new(Typed::<Blocked, Mix64>::new(n, rate)?),
        "typed-defaults" => inlined::<SipHash13>(n, rate)?,
        "typed-defaults-verbatim" => inlined::<Verbatim<SipHash13>>(n, rate)?,
        "typed-xxh3" => inlined::<Xxh3>(n, rate)?,
        "typed-xxh3-verbatim" => inlined::<Verbatim<Xxh3>>(n, rate)?,
        "fastbloom" => Box::new(huge(|| peers::fastbloom(n, rate))),
        "foldhash" => Box::new(huge(|| peers::foldhash(n, rate))),
        "sbbf" => Box::new(huge(|| peers::sbbf(n, rate))),
        "lines" => Box::new(huge(|| lines::Lines::new(n, rate))?),
        _ => Box::new(adapter::Adapter::new(name, setup)?),
    })
}
