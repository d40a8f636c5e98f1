//! What a replay found, the advice that follows from it, and both as a table or as JSON.

use serde_json::{Value, json};

use super::contestant::Design;
use crate::number::{show_bytes, show_count, show_rate, show_seconds};
use crate::terminal;

/// A filter pays if it saves at least this share of the time without one.
const WORTHWHILE: f64 = 0.10;
/// Filters count as equally fast when they differ by less than this share of that time.
const CLOSE: f64 = 0.02;

pub struct Report {
    /// Distinct stored keys.
    pub stored: u64,
    pub queries: u64,
    /// Queries whose key is stored.
    pub hits: u64,
    /// The seconds that a lookup is taken to cost, or nothing if lookups were real.
    pub lookup_cost: Option<f64>,
    /// The whole log, with no filter.
    pub seconds: f64,
    /// Why cache misses were not counted, if they were not.
    pub uncounted: Option<String>,
    pub trials: Vec<Trial>,
}

/// The log, behind one filter.
pub struct Trial {
    pub design: Design,
    pub prefix: Option<u16>,
    pub bits_per_key: f64,
    pub bytes: u64,
    pub predicted_rate: f64,
    pub skipped: u64,
    pub wasted: u64,
    pub cache_lines: f64,
    /// For each query, by the processor's counter.
    pub cache_misses: Option<f64>,
    pub build_seconds: f64,
    pub filter_seconds: f64,
    pub seconds: f64,
}

impl Trial {
    /// The kind and prefix, which all of a series' budgets share.
    pub fn series(&self) -> String {
        match self.prefix {
            Some(prefix) => format!("{}, prefix {prefix}", self.design.name()),
            None => self.design.name().to_owned(),
        }
    }

    /// The share of absent keys that passed, if the log has any.
    pub fn measured_rate(&self) -> Option<f64> {
        let absent = self.skipped + self.wasted;
        (absent > 0).then(|| self.wasted as f64 / absent as f64)
    }

    fn flags(&self) -> String {
        let (flag, prefix) = match self.design {
            Design::Own(_) => (
                "kind",
                self.prefix.map(|bytes| format!(" --prefix {bytes}")),
            ),
            Design::Engine(_) => (
                "format",
                self.prefix
                    .map(|bytes| format!(", on prefixes of {bytes} bytes")),
            ),
        };
        let (name, bits) = (self.design.name(), self.bits_per_key);
        format!(
            "--{flag} {name} --bits-per-key {bits}{}",
            prefix.unwrap_or_default()
        )
    }

    fn json(&self) -> Value {
        json!({
            "kind": self.design.name(),
            "prefix": self.prefix,
            "bits_per_key": self.bits_per_key,
            "bytes": self.bytes,
            "predicted_rate": self.measured_rate().map(|_| self.predicted_rate),
            "measured_rate": self.measured_rate(),
            "skipped": self.skipped,
            "wasted": self.wasted,
            "cache_lines": self.cache_lines,
            "cache_misses": self.cache_misses,
            "build_seconds": self.build_seconds,
            "filter_seconds": self.filter_seconds,
            "seconds": self.seconds,
        })
    }
}

impl Report {
    fn misses(&self) -> u64 {
        self.queries - self.hits
    }

    pub fn timing(&self) -> &'static str {
        if self.lookup_cost.is_some() {
            "modelled"
        } else {
            "measured"
        }
    }

    /// The smallest filter that pays and is about as fast as the fastest.
    pub fn recommended(&self) -> Option<&Trial> {
        // A filter that skips few lookups can look fast only by the clock's noise.
        let paying = self.trials.iter().filter(|trial| {
            trial.seconds <= (1.0 - WORTHWHILE) * self.seconds
                && trial.skipped as f64 >= WORTHWHILE * self.queries as f64
        });
        let fastest = paying
            .clone()
            .map(|trial| trial.seconds)
            .min_by(f64::total_cmp)?;
        paying
            .filter(|trial| trial.seconds <= fastest + CLOSE * self.seconds)
            .min_by(|a, b| {
                // One budget's kinds differ in size only by rounding.
                let size = if a.prefix == b.prefix {
                    a.bits_per_key.total_cmp(&b.bits_per_key)
                } else {
                    a.bytes.cmp(&b.bytes)
                };
                size.then(a.seconds.total_cmp(&b.seconds))
            })
    }

    pub fn verdict(&self) -> String {
        let share = |count: u64| show_rate(count as f64 / self.queries as f64);
        match self.recommended() {
            Some(trial) => format!(
                "Recommended: {}. It takes {}, skips {} of the lookups and saves {} of the {} time.",
                trial.flags(),
                show_bytes(trial.bytes),
                share(trial.skipped),
                show_rate(1.0 - trial.seconds / self.seconds),
                self.timing()
            ),
            None => format!(
                "A filter does not pay here: none saves {} of the {} time. A lookup takes {}, and \
                 {} of the queries are for absent keys.",
                show_rate(WORTHWHILE),
                self.timing(),
                show_seconds(self.seconds / self.queries as f64),
                share(self.misses())
            ),
        }
    }

    pub fn text(&self) -> String {
        let time = format!("time ({})", self.timing());
        let header = [
            "filter",
            "bits/key",
            "memory",
            "predicted",
            "measured",
            "skipped",
            "wasted",
            "lines/query",
            "misses/query",
            "build",
            &time,
        ];
        let (misses, seconds) = (show_count(self.misses()), show_seconds(self.seconds));
        let none = [
            "none", "0", "0 B", "-", "-", "0", &misses, "0", "-", "-", &seconds,
        ];
        let trials = self.trials.iter().map(|trial| {
            let rate = trial.measured_rate();
            vec![
                trial.series(),
                trial.bits_per_key.to_string(),
                show_bytes(trial.bytes),
                rate.map_or("-".into(), |_| show_rate(trial.predicted_rate)),
                rate.map_or("-".into(), show_rate),
                show_count(trial.skipped),
                show_count(trial.wasted),
                format!("{:.2}", trial.cache_lines),
                trial
                    .cache_misses
                    .map_or("-".into(), |misses| format!("{misses:.2}")),
                show_seconds(trial.build_seconds),
                show_seconds(trial.seconds),
            ]
        });
        let rows = std::iter::once(none.map(String::from).to_vec()).chain(trials);
        let uncounted = self.uncounted.as_ref();
        let uncounted = uncounted.map(|why| format!("Cache misses are not measured: {why}.\n"));
        let lookups = match self.lookup_cost {
            Some(cost) => format!(
                "Lookups are modelled at {} each (--lookup-cost)",
                show_seconds(cost)
            ),
            None => "Lookups ran in SQLite".to_owned(),
        };
        format!(
            "{} stored keys; {} queries, {misses} of them for absent keys. {lookups}.\n\n{}\n\n{}{}",
            show_count(self.stored),
            show_count(self.queries),
            terminal::table(&header, 1, rows),
            uncounted.unwrap_or_default(),
            self.verdict()
        )
    }

    pub fn json(&self) -> Value {
        json!({
            "stored_keys": self.stored,
            "queries": self.queries,
            "absent_queries": self.misses(),
            "timing": self.timing(),
            "lookup_seconds": self.seconds / self.queries as f64,
            "cache_misses_unavailable": self.uncounted,
            "no_filter": { "skipped": 0, "wasted": self.misses(), "seconds": self.seconds },
            "filters": self.trials.iter().map(Trial::json).collect::<Vec<_>>(),
            "recommended": self.recommended().map(Trial::json),
        })
    }
}
