//! Work on a whole filter, beside plain reads of as many bytes. Times are for one call.

use std::fs;
use std::hint::black_box;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use bloomwire::Filter;

use crate::keys::int;
use crate::pages::huge;
use crate::timing::{Clock, interleave};
use crate::{Figures, Setup};

/// The keys in the small file that mapping is compared with.
const SMALL: u64 = 1000;
/// Mapping is too quick to time once.
const MAPS: usize = 100;

pub fn run(setup: &Setup, names: &[&str]) -> Result<Vec<Figures>> {
    let filter = full(setup.n, setup.rate)?;
    let mut other = filter.to_heap()?;
    let file = huge(|| filter.to_bytes())?;
    let len = filter.payload().len();
    let plain = huge(|| [vec![1u8; len], vec![1u8; len]]);
    let [large, small] = ["large", "small"].map(|size| {
        let name = format!("{size}-{}.bloom", std::process::id());
        setup.dir.join(name)
    });
    fs::write(&large, &file)?;
    fs::write(&small, full(SMALL, setup.rate)?.to_bytes()?)?;

    let clock = Clock::new();
    let times = interleave(names.len(), setup.rounds * 2, |i, samples| {
        let mut calls = 1;
        let time = clock.time(|| {
            match names[i] {
                "payload/read" => read(&plain[0])?,
                "payload/read-two" => plain.iter().try_for_each(|bytes| read(bytes))?,
                "payload/union" => black_box(&mut other).union(&filter)?,
                "payload/count" => _ = black_box(black_box(&filter).estimated_keys()),
                "payload/verify" => _ = black_box(Filter::view(black_box(&file), None)?),
                "payload/map" => calls = map(&large)?,
                "payload/map-small" => calls = map(&small)?,
                name => bail!("unknown trial {name}"),
            }
            Ok(())
        })?;
        samples.push(time / calls as f64);
        Ok(())
    });
    fs::remove_file(large)?;
    fs::remove_file(small)?;
    let figures = |nanoseconds| Figures {
        nanoseconds,
        bits_per_key: len as f64 * 8.0 / setup.n as f64,
        rate: f64::NAN,
    };
    Ok(times?.into_iter().map(figures).collect())
}

fn full(n: u64, rate: f64) -> Result<Filter> {
    let mut filter = Filter::new(n, rate)?;
    for start in (0..n).step_by(1 << 16) {
        let keys: Vec<u64> = (start..n).take(1 << 16).map(int).collect();
        filter.insert_batch(&keys)?;
    }
    Ok(filter)
}

/// One core's memory bandwidth: a vectorised search for a byte that is not there.
fn read(bytes: &[u8]) -> Result<()> {
    ensure!(memchr::memchr(0, black_box(bytes)).is_none());
    Ok(())
}

/// Opens and closes a file, and says how many times.
#[allow(unsafe_code)]
fn map(path: &Path) -> Result<usize> {
    for _ in 0..MAPS {
        // SAFETY: the file is named after this process, which has finished writing it.
        black_box(unsafe { Filter::map_unverified(path, None) }?);
    }
    Ok(MAPS)
}
