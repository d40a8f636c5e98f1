//! `bloomwire build --key-type domain` or `ip`.

use anyhow::{Context, Result, bail, ensure};
use bloomwire::{Filter, Kind};

use super::design::Blueprint;
use super::fixed_list::{self, Never};
use crate::blocklist::{self, Entries, List, Reach};
use crate::input::{Keys, Source};

/// The filter, and the number of keys that its entries take.
pub fn build(
    blueprint: &Blueprint<'_>,
    (keys, reach): (&Keys, Reach),
    never: &Never,
    allow_empty: bool,
) -> Result<(Filter, u64)> {
    fixed_list::check(blueprint, keys, never, allow_empty)?;
    let hasher = &blueprint.hasher;
    let mut list = List::read(keys, hasher, reach)?;
    let count = list.entries.count();
    let [singles, wide] = read_never(blueprint, &list, keys, never, allow_empty)?;
    wide.keys().for_each(|key| list.exceptions.add(key));
    if blueprint.kind() != Some(Kind::Static) {
        singles.keys().for_each(|key| list.exceptions.add(key));
        let mut filter = blueprint.create_blocklist(count, list.entries.probes())?;
        let stored = list.store(|key| filter.insert_batch(&[key]));
        let advice = "with --kind static, --never takes any number of names or addresses";
        match never.files.is_empty() {
            true => stored?,
            false => stored.context(advice)?,
        }
        return Ok((filter, count));
    }
    let mut builder = fixed_list::builder(blueprint, keys, never)?;
    list.store(|key| builder.insert(key))?;
    singles.keys().try_for_each(|key| builder.exclude(key))?;
    Ok((blueprint.label(builder.build()?)?, count))
}

/// What `--never` keeps out: single names or addresses, and wider entries. None of it may overlap
/// an entry of the list.
fn read_never(
    blueprint: &Blueprint<'_>,
    list: &List,
    keys: &Keys,
    never: &Never,
    allow_empty: bool,
) -> Result<[Entries; 2]> {
    let (hasher, options) = (&blueprint.hasher, keys.options.clone().or_plain());
    let [mut singles, mut wide] = [hasher; 2].map(Entries::new);
    for path in &never.files {
        let (sources, mut is_empty) = (Source::list(&[], std::slice::from_ref(path)), true);
        blocklist::stream(sources, &options, hasher)?.for_each(|batch, ()| {
            is_empty &= batch.is_empty();
            for (index, key) in batch.keys().enumerate() {
                let (mut rule, mut is_single) = (None, true);
                list.entries.each_of(key, |entry| {
                    is_single &= entry.is_single();
                    if rule.is_none() && list.exceptions.around(entry).is_none() {
                        rule = list.entries.around(entry);
                    }
                });
                if let Some(rule) = rule {
                    let cited = batch.cite(index);
                    bail!("{cited} must test absent, but the rule {rule} covers it");
                }
                if is_single { &mut singles } else { &mut wide }.add(key);
            }
            Ok(())
        })?;
        ensure!(
            !is_empty || allow_empty,
            "no keys were read from --never {}; to go on without any, add --allow-empty",
            path.display()
        );
    }
    let mut overlap = None;
    for key in list.entries.keys().take_while(|_| wide.count() > 0) {
        wide.each_of(key, |entry| {
            if overlap.is_none() && list.exceptions.around(entry).is_none() {
                overlap = wide.around(entry).map(|kept| (kept, entry.to_string()));
            }
        });
    }
    if let Some((kept, rule)) = overlap {
        bail!("--never keeps out all of {kept}, but the rule {rule} covers some of it");
    }
    Ok([singles, wide])
}
