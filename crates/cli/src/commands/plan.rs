//! `bloomwire plan`.

use anyhow::{Result, ensure};
use bloomwire::{Ability, Error, Geometry, Kind, Sizing, Textbook};
use serde_json::json;

use super::advice::Needs;
use crate::number::{self, show_bytes, show_count, show_rate};
use crate::{args, terminal};

/// The keys at which an elastic filter is shown, if no number is given.
const SAMPLE_KEYS: u64 = 1_000_000;

/// Size every kind of filter, from two of keys, rate and bytes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire plan -n 10M -p 0.1%
  bloomwire plan -n 10M --keys-leave removed
  bloomwire plan --keys-are unbounded -p 0.1%
  bloomwire plan --bytes 64KiB -p 1%
  bloomwire plan --bare --bytes 21 -p 1%
  bloomwire plan -n 5000 -p 1% --kind window --lang c --name recent > recent.h")]
pub struct Plan {
    /// The number of keys
    #[arg(short = 'n', long, value_name = "N", value_parser = number::count)]
    capacity: Option<u64>,

    /// The false-positive rate [default: 1%, unless the other two are given]
    #[arg(short = 'p', long, value_name = "P", value_parser = number::rate, allow_hyphen_values = true)]
    rate: Option<f64>,

    /// The bytes of memory that the filter may take
    #[arg(long, value_name = "SIZE", value_parser = number::bytes)]
    bytes: Option<u64>,

    /// Size only this kind
    #[arg(long, value_parser = args::kind())]
    kind: Option<Kind>,

    /// Size an elastic filter that takes at most this many keys [default: 2^32]
    #[arg(long, value_name = "N", value_parser = number::count, conflicts_with_all = ["bytes", "bare", "Needs"])]
    max_keys: Option<u64>,

    /// Size a filter that can remove keys; with no --kind, it is elastic
    #[arg(long, conflicts_with_all = ["bare", "Needs"])]
    removable: bool,

    /// Size a classic filter to the byte, to be sent as a bare payload: see `bloomwire bare`
    #[arg(long, conflicts_with_all = ["kind", "Needs"])]
    bare: bool,

    /// Fix the number of hashes, k: 4, 8 or 16 for a blocked filter [default: the best]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(1..=64))]
    hashes: Option<u8>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print one kind's geometry as macros, to size a static buffer
    #[arg(long, value_parser = ["c"], conflicts_with = "json")]
    lang: Option<String>,

    /// What the macros' names start with
    #[arg(long, default_value = "filter", value_parser = args::identifier, requires = "lang")]
    name: String,

    #[command(flatten)]
    needs: Needs,
}

/// A geometry, and its figures when it holds the planned keys.
struct Row {
    geometry: Geometry,
    keys: u64,
    rate: f64,
    bytes: u64,
}

impl Row {
    /// An elastic filter is shown at the `guess` of its keys, and others when they are full.
    fn new(geometry: Geometry, guess: Option<u64>) -> Self {
        let (keys, bytes) = match (geometry.kind(), guess) {
            (Kind::Elastic, Some(keys)) => (keys, geometry.bytes_at(keys)),
            _ => (geometry.capacity(), geometry.bytes()),
        };
        let rate = match geometry.kind() {
            Kind::Scalable => geometry.rate(),
            // The oldest generation is full just before it is cleared.
            Kind::Window => geometry.rate_at(keys.saturating_mul(2)),
            _ => geometry.rate_at(keys),
        };
        Self {
            geometry,
            keys,
            rate,
            bytes,
        }
    }

    fn bits_per_key(&self) -> f64 {
        8.0 * self.bytes as f64 / self.keys as f64
    }

    /// The memory to lend the filter. An elastic one needs a little more while it grows.
    fn buffer(&self) -> u64 {
        let grows = self.geometry.kind() == Kind::Elastic;
        self.bytes.max(self.geometry.bytes())
            + u64::from(grows) * 32 * u64::from(self.geometry.hashes())
    }
}

impl Plan {
    fn kind(&self) -> Option<Kind> {
        let elastic = self.max_keys.is_some() || self.removable;
        self.kind.or(elastic.then_some(Kind::Elastic))
    }

    fn keys(&self) -> Result<Option<u64>> {
        if let Some(keys) = self.capacity.or(self.max_keys) {
            return Ok(Some(keys.max(1)));
        }
        let grows = self.kind() == Some(Kind::Elastic) || self.needs.is_unbounded();
        ensure!(
            self.bytes.is_some() || grows && self.lang.is_none(),
            "give the number of keys with -n, or the memory with --bytes"
        );
        Ok(self.bytes.is_none().then_some(SAMPLE_KEYS))
    }

    pub fn run(self) -> Result<()> {
        let solves_for_rate = self.capacity.is_some() && self.bytes.is_some();
        ensure!(
            !solves_for_rate || self.rate.is_none(),
            "give only two of -n, -p and --bytes"
        );
        let rate = self
            .rate
            .or((!solves_for_rate).then_some(args::DEFAULT_RATE));
        let keys = self.keys()?;
        let numbers = args::sizing(keys, rate, self.bytes, self.hashes);
        if self.bare {
            let mut row = Row::new(numbers.plan_bare()?, keys);
            row.bytes = bare_bytes(&row.geometry);
            return match (&self.lang, self.json) {
                (Some(_), _) => terminal::print(macros(&self.name.to_uppercase(), &row)),
                (_, true) => terminal::print(format_args!("{:#}", json(&[row], &[], None))),
                _ => terminal::print(table(&[row], None)),
            };
        }
        let sizing = self.max_keys.into_iter().fold(numbers, Sizing::max_keys);
        let plan = |kind| {
            let removable = self.removable || kind == Kind::Elastic && self.needs.removes();
            let geometry = sizing.kind(kind).removable(removable).plan();
            geometry.map(|geometry| Row::new(geometry, keys))
        };
        let (kind, advice) = (self.kind(), self.needs.advice(numbers));
        let default = numbers.plan().map(|geometry| geometry.kind());
        let chosen = kind.or(advice.map(|(kind, _)| kind)).map_or(default, Ok);
        if self.lang.is_some() {
            let kind = chosen?;
            ensure!(
                kind.supports(Ability::Insert),
                "a {kind} filter is never filled in a buffer; `build` it, and `emit` the file"
            );
            return terminal::print(macros(&self.name.to_uppercase(), &plan(kind)?));
        }
        let (mut rows, mut unfit) = (Vec::new(), Vec::new());
        for &kind in kind.as_ref().map_or(Kind::ALL, std::slice::from_ref) {
            match plan(kind) {
                Ok(row) => rows.push(row),
                Err(error) => unfit.push((kind, error)),
            }
        }
        if rows.is_empty() {
            rows.push(plan(chosen?)?);
        }
        let classic = numbers.kind(Kind::Classic).plan();
        let classic = Row::new(classic.unwrap_or(rows[0].geometry), keys);
        let textbook = bloomwire::textbook(classic.keys, classic.geometry.rate()).ok();
        if self.json {
            let mut json = json(&rows, &unfit, textbook);
            if let Some((kind, why)) = advice {
                json["advice"] = json!({ "kind": kind.name(), "reason": why });
            }
            return terminal::print(format_args!("{json:#}"));
        }
        terminal::print(table(&rows, default.ok().filter(|_| kind.is_none())))?;
        for (kind, error) in unfit {
            terminal::print(format_args!("No {kind} filter: {error}"))?;
        }
        if chosen == Ok(Kind::Elastic) {
            let geometry = plan(Kind::Elastic)?.geometry;
            terminal::print(format_args!(
                "\nAn elastic filter starts at {}, and keeps within {} up to {} keys.",
                show_bytes(geometry.bytes()),
                show_rate(geometry.rate()),
                show_count(geometry.capacity())
            ))?;
        }
        if let Some((kind, why)) = advice {
            terminal::print(format_args!("\nTake {kind}. {why}"))?;
        }
        textbook.map_or(Ok(()), |Textbook { bits, hashes, bits_per_key, mib, .. }| {
            let bits = show_count(bits);
            terminal::print(format_args!(
                "\nTextbook: m = {bits} bits ({mib:.3} MiB, {bits_per_key:.2} per key), k = {hashes}"
            ))
        })
    }
}

fn bare_bytes(geometry: &Geometry) -> u64 {
    geometry.cells().div_ceil(8)
}

fn table(rows: &[Row], default: Option<Kind>) -> String {
    let rows = rows.iter().map(|row| {
        let kind = row.geometry.kind();
        let mark = if default == Some(kind) {
            " (default)"
        } else if !kind.supports(Ability::Insert) {
            " (estimate)"
        } else {
            ""
        };
        vec![
            format!("{kind}{mark}"),
            show_count(row.keys),
            show_rate(row.rate),
            show_count(row.bytes),
            show_bytes(row.bytes),
            format!("{:.2}", row.bits_per_key()),
            row.geometry.hashes().to_string(),
        ]
    });
    terminal::table(
        &[
            "kind", "keys", "rate", "bytes", "memory", "bits/key", "hashes",
        ],
        1,
        rows,
    )
}

fn json(rows: &[Row], unfit: &[(Kind, Error)], textbook: Option<Textbook>) -> serde_json::Value {
    let kinds = rows.iter().map(|row| {
        let geometry = &row.geometry;
        let mut facts = json!({
            "kind": geometry.kind().name(),
            "capacity": row.keys,
            "rate": row.rate,
            "bytes": row.bytes,
            "bits_per_key": row.bits_per_key(),
            "cells": geometry.cells(),
            "hashes": geometry.hashes(),
        });
        if geometry.kind() == Kind::Elastic {
            facts["max_keys"] = geometry.capacity().into();
        }
        facts
    });
    let textbook = textbook.map(|it| {
        json!({ "bits": it.bits, "hashes": it.hashes, "bits_per_key": it.bits_per_key, "mib": it.mib })
    });
    let unfit = (unfit.iter())
        .map(|(kind, error)| json!({ "kind": kind.name(), "reason": error.to_string() }));
    json!({
        "textbook": textbook,
        "kinds": kinds.collect::<Vec<_>>(),
        "unfit": unfit.collect::<Vec<_>>(),
    })
}

fn macros(name: &str, row: &Row) -> String {
    let (geometry, kind) = (&row.geometry, row.geometry.kind());
    let article = if kind == Kind::Elastic { "an" } else { "a" };
    let mut text = format!(
        "/* From `bloomwire plan`: {article} {kind} filter for {} keys at a rate of {}. */",
        show_count(row.keys),
        show_rate(geometry.rate())
    );
    for (field, value) in [
        (
            "KIND",
            format!("BLOOMWIRE_KIND_{}", kind.name().to_uppercase()),
        ),
        ("CELLS", format!("{}u", geometry.cells())),
        ("HASHES", format!("{}u", geometry.hashes())),
        ("GENERATIONS", format!("{}u", geometry.generations())),
        ("CAPACITY", format!("{}u", geometry.capacity())),
        // The shortest digits that read back as the same double, and so give the same file.
        ("RATE", format!("{:?}", geometry.rate())),
        // The same, for a compiler whose doubles have only 32 bits.
        ("RATE_BITS", format!("{:#x}u", geometry.rate().to_bits())),
        ("BYTES", format!("{}u", row.buffer())),
    ] {
        text += &format!("\n#define {name}_{field} {value}");
    }
    if kind == Kind::Classic {
        text += &format!("\n#define {name}_BARE_BYTES {}u", bare_bytes(geometry));
    }
    text
}
