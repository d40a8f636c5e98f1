//! Puts keys in a filter that takes them one by one, in as few passes as its size allows.

use anyhow::{Context, Result};
use bloomwire::{Ability, Filter, Geometry, Kind};

use super::design::Blueprint;
use super::lengths::Lengths;
use crate::digests::{self, DigestSpool};
use crate::distinct::distinct;
use crate::input::Keys;
use crate::number::show_count;
use crate::terminal::{self, Progress};

/// The filter, and the number of keys that it was given. The files promise `promised` keys, or 0.
pub fn build(blueprint: &Blueprint<'_>, keys: &Keys, promised: u64) -> Result<(Filter, u64)> {
    // A cuckoo filter would keep a copy for each repeat, and has room for only a few.
    let drops_repeats = blueprint.kind() == Some(Kind::Cuckoo);
    if !drops_repeats && !blueprint.learns_length() {
        if let Some(geometry) = blueprint.geometry {
            return in_one_pass(blueprint, keys, geometry);
        }
        if promised > 0
            && let Some(filter) = as_promised(blueprint, keys, promised)?
        {
            return Ok((filter, promised));
        }
    }
    in_two_passes(blueprint, keys, drops_repeats)
}

fn in_one_pass(
    blueprint: &Blueprint<'_>,
    keys: &Keys,
    geometry: Geometry,
) -> Result<(Filter, u64)> {
    let (mut filter, mut count) = (blueprint.create(geometry, blueprint.hasher)?, 0);
    keys.hashed(&blueprint.hasher)?.for_each(|_, digests| {
        count += digests.len() as u64;
        let inserted = filter.insert_batch(digests);
        inserted.with_context(|| {
            format!(
                "cannot put so many keys in a filter planned for {}",
                show_count(geometry.capacity())
            )
        })
    })?;
    Ok((filter, count))
}

/// Reads the keys once, into the filter that two passes would give if there are `promised` of them
/// and no two in a row are equal. Gives nothing if that is not so.
fn as_promised(blueprint: &Blueprint<'_>, keys: &Keys, promised: u64) -> Result<Option<Filter>> {
    let planned = blueprint.plan(promised);
    let Ok(mut filter) = planned.and_then(|it| blueprint.create(it, blueprint.hasher)) else {
        return Ok(None);
    };
    let (mut last, mut count) = (None, 0);
    let warnings = keys.hashed(&blueprint.hasher)?.try_all(|digests| {
        if digests::repeats(&mut last, digests) > 0 {
            return Ok(false);
        }
        count += digests.len() as u64;
        Ok(filter.insert_batch(digests).map(|()| true)?)
    })?;
    let warnings = warnings.filter(|_| count == promised);
    warnings.iter().flatten().for_each(terminal::warn);
    Ok(warnings.map(|_| filter))
}

fn in_two_passes(
    blueprint: &Blueprint<'_>,
    keys: &Keys,
    drops_repeats: bool,
) -> Result<(Filter, u64)> {
    let (mut spool, mut lengths) = (DigestSpool::default(), Lengths::of(blueprint));
    keys.hashed(&blueprint.hasher)?.for_each(|batch, digests| {
        lengths.see(batch);
        spool.push(digests)
    })?;
    if drops_repeats {
        spool = distinct(spool)?;
    }
    // A repeat takes up a place in a window, as any key does.
    let is_window = blueprint
        .kind()
        .is_some_and(|kind| kind.supports(Ability::Turn));
    let count = if is_window {
        spool.count()
    } else {
        spool.runs()
    };
    let hasher = lengths
        .only()
        .into_iter()
        .fold(blueprint.hasher, |it, len| it.with_key_length(len));
    let mut filter = blueprint.create(blueprint.plan(count)?, hasher)?;

    let [keys, capacity] = [count, filter.geometry().capacity()].map(show_count);
    let mut progress = Progress::steps("inserting", spool.count());
    spool.for_each(|digests| {
        progress.advance(digests.len() as u64);
        let inserted = filter.insert_batch(digests);
        inserted
            .with_context(|| format!("cannot put {keys} keys in a filter planned for {capacity}"))
    })?;
    Ok((filter, count))
}
