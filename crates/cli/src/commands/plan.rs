//! `bloomwire plan`.

use anyhow::{Result, ensure};
use bloomwire::{Ability, Error, Geometry, Kind, Sizing, Textbook};
use serde_json::json;

use super::advice::Needs;
use crate::number::{self, show_bytes, show_count, show_rate};
use crate::{args, terminal};

/// Size every kind of filter, from two of keys, rate and bytes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire plan -n 10M -p 0.1%
  bloomwire plan -n 10M --keys-leave removed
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
    #[arg(long, value_name = "SIZE", value_parser = number::bytes, required_unless_present = "capacity")]
    bytes: Option<u64>,

    /// Size only this kind
    #[arg(long, value_parser = args::kind())]
    kind: Option<Kind>,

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

/// The expected rate of a full filter, which for a scalable one is its limit.
fn full_rate(geometry: &Geometry) -> f64 {
    match geometry.kind() {
        Kind::Scalable => geometry.rate(),
        // The oldest generation is full just before it is cleared.
        Kind::Window => geometry.rate_at(geometry.capacity().saturating_mul(2)),
        _ => geometry.rate_at(geometry.capacity()),
    }
}

impl Plan {
    pub fn run(self) -> Result<()> {
        let solves_for_rate = self.capacity.is_some() && self.bytes.is_some();
        ensure!(
            !solves_for_rate || self.rate.is_none(),
            "give only two of -n, -p and --bytes"
        );
        let rate = self
            .rate
            .or((!solves_for_rate).then_some(args::DEFAULT_RATE));
        let sizing = args::sizing(self.capacity, rate, self.bytes, self.hashes);
        if self.bare {
            return self.print_bare(&sizing.plan_bare()?);
        }
        let chosen = self.kind.into_iter().fold(sizing, Sizing::kind).plan();
        let (rate, keys) = chosen.map_or((args::DEFAULT_RATE, 0), |it| (it.rate(), it.capacity()));
        let advice = self.needs.advice(rate, keys);
        if self.lang.is_some() {
            let chosen = advice.map_or(chosen, |(kind, _)| sizing.kind(kind).plan())?;
            ensure!(
                chosen.kind().supports(Ability::Insert),
                "a {} filter is never filled in a buffer; `build` it, and `emit` the file",
                chosen.kind()
            );
            return terminal::print(macros(&self.name.to_uppercase(), &chosen));
        }
        let (mut kinds, mut unfit) = (Vec::new(), Vec::new());
        for &kind in self.kind.as_ref().map_or(Kind::ALL, std::slice::from_ref) {
            match sizing.kind(kind).plan() {
                Ok(geometry) => kinds.push(geometry),
                Err(error) => unfit.push((kind, error)),
            }
        }
        let first = kinds.first().map_or(chosen, |&first| Ok(first))?;
        let classic = sizing.kind(Kind::Classic).plan().unwrap_or(first);
        let textbook = bloomwire::textbook(classic.capacity(), classic.rate()).ok();
        if self.json {
            let mut json = json(&kinds, &unfit, textbook, Geometry::bytes);
            if let Some((kind, why)) = advice {
                json["advice"] = json!({ "kind": kind.name(), "reason": why });
            }
            return terminal::print(format_args!("{json:#}"));
        }
        let default = chosen.ok().filter(|_| self.kind.is_none());
        let default = default.map(|chosen| chosen.kind());
        terminal::print(table(&kinds, default, Geometry::bytes))?;
        for (kind, error) in unfit {
            terminal::print(format_args!("No {kind} filter: {error}"))?;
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

    fn print_bare(&self, geometry: &Geometry) -> Result<()> {
        let kinds = std::slice::from_ref(geometry);
        if self.lang.is_some() {
            terminal::print(macros(&self.name.to_uppercase(), geometry))
        } else if self.json {
            terminal::print(format_args!("{:#}", json(kinds, &[], None, bare_bytes)))
        } else {
            terminal::print(table(kinds, None, bare_bytes))
        }
    }
}

/// A filter's payload, or with `--bare` what is sent of it.
type Bytes = fn(&Geometry) -> u64;

fn bare_bytes(geometry: &Geometry) -> u64 {
    geometry.cells().div_ceil(8)
}

fn bits_per_key(geometry: &Geometry, bytes: Bytes) -> f64 {
    8.0 * bytes(geometry) as f64 / geometry.capacity() as f64
}

fn table(kinds: &[Geometry], default: Option<Kind>, bytes: Bytes) -> String {
    let rows = kinds.iter().map(|geometry| {
        let mark = if default == Some(geometry.kind()) {
            " (default)"
        } else if !geometry.kind().supports(Ability::Insert) {
            " (estimate)"
        } else {
            ""
        };
        vec![
            format!("{}{mark}", geometry.kind()),
            show_count(geometry.capacity()),
            show_rate(full_rate(geometry)),
            show_count(bytes(geometry)),
            show_bytes(bytes(geometry)),
            format!("{:.2}", bits_per_key(geometry, bytes)),
            geometry.hashes().to_string(),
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

fn json(
    kinds: &[Geometry],
    unfit: &[(Kind, Error)],
    textbook: Option<Textbook>,
    bytes: Bytes,
) -> serde_json::Value {
    let kinds = kinds.iter().map(|geometry| {
        json!({
            "kind": geometry.kind().name(),
            "capacity": geometry.capacity(),
            "rate": full_rate(geometry),
            "bytes": bytes(geometry),
            "bits_per_key": bits_per_key(geometry, bytes),
            "cells": geometry.cells(),
            "hashes": geometry.hashes(),
        })
    });
    let textbook = textbook.map(
        |Textbook {
             bits,
             hashes,
             bits_per_key,
             mib,
             ..
         }| {
            json!({ "bits": bits, "hashes": hashes, "bits_per_key": bits_per_key, "mib": mib })
        },
    );
    let unfit = (unfit.iter())
        .map(|(kind, error)| json!({ "kind": kind.name(), "reason": error.to_string() }));
    json!({
        "textbook": textbook,
        "kinds": kinds.collect::<Vec<_>>(),
        "unfit": unfit.collect::<Vec<_>>(),
    })
}

fn macros(name: &str, geometry: &Geometry) -> String {
    let kind = geometry.kind();
    let mut text = format!(
        "/* From `bloomwire plan`: a {kind} filter for {} keys at a rate of {}. */",
        show_count(geometry.capacity()),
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
        ("BYTES", format!("{}u", geometry.bytes())),
    ] {
        text += &format!("\n#define {name}_{field} {value}");
    }
    if kind == Kind::Classic {
        text += &format!("\n#define {name}_BARE_BYTES {}u", bare_bytes(geometry));
    }
    text
}
