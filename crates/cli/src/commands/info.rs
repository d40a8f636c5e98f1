//! `bloomwire info`.

use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use anyhow::{Result, ensure};
use bloomwire::{ClockUnit, Filter, Kind, Stamp, Unicode, View};
use bloomwire_foreign::Format;
use serde_json::{Value, json};

use crate::args::SecretFile;
use crate::foreign::{self, Opened};
use crate::input::Column;
use crate::number::{show_bytes, show_count, show_rate};
use crate::{clock, terminal};

/// Describe a filter
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire info users.bloom
  bloomwire info users.db --format rocksdb
  bloomwire info events.parquet --column user_id --json")]
pub struct Info {
    /// The filter file
    filter: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    secret: SecretFile,

    /// Read another system's format
    #[arg(long, value_parser = foreign::format(), conflicts_with = "secret_file")]
    format: Option<Format>,

    /// Describe this column's filters in a Parquet file
    #[arg(long, value_name = "NAME", value_parser = Column::parse)]
    column: Option<Column>,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let opened = foreign::open(
            &self.filter,
            self.format,
            self.column.as_ref(),
            Default::default(),
        )?;
        ensure!(
            self.column.is_none()
                || matches!(&opened, Opened::Foreign(contents) if contents.is_column()),
            "--column is for Parquet files, and {} is not one",
            self.filter.display()
        );
        let facts = match opened {
            Opened::Native(file) => {
                let filter = file.view(self.secret.read()?)?;
                // A shared filter's header is not sound while it is in use, but it has no stamp.
                let file_len = (file.header()).map_or(filter.file_len() as u64, |it| it.file_len());
                file.steady(|| Ok(native(&filter, file_len, Stamp::of(file.bytes()).ok())))?
            }
            Opened::Foreign(contents) => return contents.describe(self.json, text),
        };
        if self.json {
            return terminal::print(format_args!("{facts:#}"));
        }
        terminal::print(text(&facts))
    }
}

fn native(filter: &Filter<View>, file_len: u64, stamp: Option<Stamp>) -> Value {
    let (geometry, hasher) = (filter.geometry(), filter.hasher());
    let stated = |number: u64| (number > 0).then_some(number);
    let metadata = Some(filter.metadata()).filter(|metadata| !metadata.is_empty());
    let metadata_text = metadata.and_then(|bytes| str::from_utf8(bytes).ok());
    let (keys, rate) = (filter.estimated_keys(), filter.estimated_rate());
    let per_key = |bits: f64| (keys >= 0.5 && keys.is_finite() && bits.is_finite()).then_some(bits);
    let (clock, amendment) = (filter.clock().ok(), filter.amendment());
    let is_elastic = geometry.kind() == Kind::Elastic;
    json!({
        "kind": geometry.kind().name(),
        "bytes": filter.payload().len(),
        "file_bytes": file_len,
        "cells": (!is_elastic).then(|| geometry.cells()),
        "hashes": (!is_elastic).then(|| geometry.hashes()),
        "fingerprint_bits": is_elastic.then(|| geometry.hashes()),
        "removable": is_elastic.then(|| geometry.is_removable()),
        "layers": (filter.layers() > 1).then(|| filter.layers()),
        "generations": stated(geometry.generations().into()),
        "duration": clock.map(|clock| clock.duration),
        "now": clock.map(|clock| clock.now),
        "clock_unit": clock.map(|clock| clock::name(clock.unit)),
        "hash": hasher.hash().name(),
        "seed": hasher.seed(),
        "secret": hasher.has_secret(),
        "key_type": hasher.key_type().name(),
        "probes": hasher.key_type().is_blocklist().then(|| filter.probes()),
        "key_length": stated(hasher.key_length().into()),
        "ignore_case": hasher.ignore_case(),
        "unicode": hasher.unicode().map(Unicode::name),
        "verbatim": hasher.verbatim(),
        "prefix": stated(hasher.prefix().into()),
        "capacity": stated(geometry.capacity()).filter(|_| !is_elastic),
        "max_keys": is_elastic.then(|| geometry.capacity()),
        "target_rate": Some(geometry.rate()).filter(|&rate| rate > 0.0),
        "estimated_keys": whole(keys),
        "estimated_rate": rate,
        "bits_per_key": per_key(8.0 * filter.payload().len() as f64 / keys),
        // No filter of any design has this rate in fewer.
        "bound_bits_per_key": per_key(rate.log2().abs()),
        "exact": (geometry.kind() == Kind::Static).then(|| filter.is_exact()),
        "amendment_bytes": amendment.map(|amendment| amendment.bytes),
        "amended_keys": amendment.map(|amendment| amendment.changes),
        "dropped_keys": amendment.map(|amendment| amendment.dropped),
        "overfull": filter.is_overfull(),
        "serial": stamp.and_then(|stamp| stated(stamp.serial)),
        "signed": stamp.is_some_and(|stamp| stamp.signature.is_some()),
        "metadata": metadata_text,
        "metadata_hex": metadata.filter(|_| metadata_text.is_none()).map(hex::encode),
    })
}

fn whole(estimate: f64) -> Option<u64> {
    estimate.is_finite().then(|| estimate.round() as u64)
}

/// One line for each fact that applies.
fn text(facts: &Value) -> String {
    let unit = ClockUnit::ALL
        .iter()
        .find(|&&unit| facts["clock_unit"] == clock::name(unit));
    let time = |ticks| clock::span(*unit?, ticks);
    let bound = facts["bound_bits_per_key"].as_f64();
    let facts = facts
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, value)| !value.is_null() && *name != "bound_bits_per_key");
    let width = (facts.clone()).fold(15, |width, (name, _)| name.len().max(width));
    let lines = facts.map(|(name, value)| {
        let shown = match (value, value.as_u64()) {
            (Value::Bool(yes), _) => if *yes { "yes" } else { "no" }.to_owned(),
            // Escaped, so that a file's metadata cannot steer the terminal.
            (Value::String(text), _) => text.escape_debug().to_string(),
            (_, Some(bytes)) if name.ends_with("bytes") => {
                format!("{} ({})", show_count(bytes), show_bytes(bytes))
            }
            (_, Some(ticks)) if name == "duration" || name == "now" => match time(ticks) {
                None => show_count(ticks),
                Some(span) if name == "duration" => humantime::format_duration(span).to_string(),
                Some(span) if span < clock::LATEST => {
                    let time = humantime::format_rfc3339_seconds(UNIX_EPOCH + span);
                    format!("{time} (when it last changed)")
                }
                Some(_) => show_count(ticks),
            },
            _ if name == "bits_per_key" => {
                let bound =
                    bound.map(|bound| format!(" (no filter has this rate in under {bound:.2})"));
                format!(
                    "{:.2}{}",
                    value.as_f64().unwrap_or_default(),
                    bound.unwrap_or_default()
                )
            }
            (_, Some(count)) if name != "seed" && name != "serial" => show_count(count),
            _ if name.ends_with("rate") => value.as_f64().map(show_rate).unwrap_or_default(),
            _ => value.to_string(),
        };
        format!("{:width$} {shown}", name.replace('_', " "))
    });
    lines.collect::<Vec<_>>().join("\n")
}
