//! Rows as text and as JSON.

use serde_json::{Value, json};

use super::case::{Figures, Group};
use super::rows::{Cell, Row};

/// `1e6`
pub fn count(n: u64) -> String {
    format!("{n:e}")
}

/// Three significant digits, or all those before the point; a dash for NaN.
pub fn number(value: f64) -> String {
    if value.is_nan() {
        return "–".into();
    }
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

pub fn percent(rate: f64) -> String {
    number(rate * 100.0) + if rate.is_nan() { "" } else { "%" }
}

/// The time of one call on a whole filter.
pub fn duration(nanoseconds: f64) -> String {
    match nanoseconds < 1e6 {
        true => number(nanoseconds / 1e3) + " µs",
        false => number(nanoseconds / 1e6) + " ms",
    }
}

/// The memory of a side with `n` keys.
pub fn mebibytes(side: Figures, n: u64) -> String {
    number(side.bits_per_key * n as f64 / f64::from(8 << 20)) + " MiB"
}

pub fn text(rows: &[Row]) -> String {
    let mut text = String::new();
    for row in rows {
        let target = row.target().map_or(String::new(), |target| {
            format!(", target {target:.2}: {}", row.verdict())
        });
        text += &format!(
            "{}, n = {}, {}%, beside {}: {:.2}{target}\n",
            row.case.name,
            count(row.n),
            row.rate * 100.0,
            row.case.peer,
            row.ratio()
        );
        for cell in &row.cells {
            let [ours, theirs] = [cell.ours, cell.theirs].map(|side| match row.case.group {
                Group::Payload => format!("{:>10}", duration(side.nanoseconds)),
                Group::Command => {
                    format!("{:7.1} ns {:>9}", side.nanoseconds, mebibytes(side, row.n))
                }
                _ => format!(
                    "{:7.2} ns {:5.2} bits {:>7}",
                    side.nanoseconds,
                    side.bits_per_key,
                    percent(side.rate)
                ),
            });
            let (name, ratio) = (cell.name, cell.ratio());
            text += &format!("  {name:16}{ratio:6.2}   ours {ours}   peer {theirs}\n");
        }
    }
    text
}

pub fn json(rows: &[Row]) -> Value {
    let side = |side: Figures| {
        json!({
            "nanoseconds": side.nanoseconds,
            "bits_per_key": side.bits_per_key,
            "measured_rate": side.rate,
        })
    };
    let cell = |cell: &Cell| {
        json!({
            "cell": cell.name,
            "ratio": cell.ratio(),
            "ours": side(cell.ours),
            "peer": side(cell.theirs),
        })
    };
    let row = |row: &Row| {
        json!({
            "case": row.case.name,
            "build": row.case.build.name(),
            "n": row.n,
            "peer": row.case.peer,
            "ratio": row.ratio(),
            "target": row.target(),
            "rate": row.rate,
            "cells": row.cells.iter().map(cell).collect::<Value>(),
        })
    };
    rows.iter().map(row).collect()
}
