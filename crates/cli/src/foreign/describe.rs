//! `info`, on what another system wrote.

use anyhow::Result;
use bloomwire_foreign::{Database, Info, TableInfo};
use serde_json::{Value, json};

use super::open::{Contents, Source};
use super::query::warn_of_bare_files;
use crate::number::{show_bytes, show_count, show_rate};
use crate::terminal;

impl Contents {
    pub fn is_column(&self) -> bool {
        matches!(self, Self::Column(_))
    }

    /// Prints JSON, or else lays out each filter's facts with `text`.
    pub fn describe(&self, json: bool, text: fn(&Value) -> String) -> Result<()> {
        let facts = match self {
            Self::Filter(_, filter) => bits(&filter.info()),
            Self::Table(table) => table_facts(&table.info()),
            Self::Column(column) => {
                let groups = column.filters().iter();
                let groups =
                    groups.map(|filter| filter.as_ref().map(|filter| bits(&filter.info())));
                json!({ "row_groups": groups.collect::<Vec<_>>() })
            }
            Self::Database(database) => {
                warn_of_bare_files(database);
                database_facts(database)
            }
        };
        terminal::print(match self {
            _ if json => format!("{facts:#}"),
            Self::Filter(..) | Self::Table(_) => text(&facts),
            Self::Column(_) => {
                let groups = list(&facts["row_groups"]).iter().enumerate();
                let groups = groups.map(|(index, facts)| match facts {
                    Value::Null => format!("row group {index}: no filter\n"),
                    facts => format!("row group {index}:\n{}\n", text(facts)),
                });
                groups.collect::<Vec<_>>().join("\n")
            }
            Self::Database(_) => database_text(&facts),
        })
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn whole(estimate: f64) -> Option<u64> {
    estimate.is_finite().then(|| estimate.round() as u64)
}

fn bits(info: &Info) -> Value {
    json!({
        "format": info.format.name(),
        "bytes": info.bytes,
        "hashes": info.hashes,
        "hash": info.hash,
        "seed": info.seed,
        "capacity": info.capacity,
        "target_rate": info.target_rate,
        "estimated_keys": whole(info.estimated_keys),
        "estimated_rate": info.estimated_rate,
    })
}

/// The keys that a table records, or else those that its bits suggest.
fn keys(info: &TableInfo) -> Option<u64> {
    info.keys
        .or_else(|| whole(info.bits.as_ref()?.estimated_keys))
}

fn bits_per_key(bytes: u64, keys: u64) -> Option<f64> {
    (keys > 0).then(|| (800.0 * bytes as f64 / keys as f64).round() / 100.0)
}

fn table_facts(info: &TableInfo) -> Value {
    let unfiltered = || json!({ "format": info.format.name(), "estimated_rate": 1.0 });
    let mut facts = info.bits.as_ref().map_or_else(unfiltered, bits);
    facts["filter"] = json!(info.filter);
    facts["parts"] = json!(info.parts);
    facts["prefix"] = json!(info.prefix);
    facts["column_family"] = json!(info.column_family);
    facts["filter_bytes"] = json!(info.bytes);
    facts["keys"] = json!(keys(info));
    facts["bits_per_key"] = json!(keys(info).and_then(|keys| bits_per_key(info.bytes, keys)));
    facts
}

fn database_facts(database: &Database<Source>) -> Value {
    let (mut tables, mut logs) = (Vec::new(), Vec::new());
    let (mut bytes, mut all_keys, mut passing) = (0, 0_u64, 0.0);
    for file in database.files() {
        let unfiltered = file.unfiltered().map(ToString::to_string);
        let Some(info) = file.table().map(|table| table.info()) else {
            logs.push(json!({ "file": file.name(), "keys": file.logged_keys(), "unfiltered": unfiltered }));
            continue;
        };
        let count = keys(&info).unwrap_or(0);
        bytes += info.bytes;
        all_keys = all_keys.saturating_add(count);
        passing += count as f64 * info.bits.as_ref().map_or(1.0, |bits| bits.estimated_rate);
        let mut facts = table_facts(&info);
        facts["file"] = json!(file.name());
        facts["level"] = json!(file.level());
        facts["unfiltered"] = json!(unfiltered);
        tables.push(facts);
    }
    json!({
        "total": {
            "tables": tables.len(),
            "filter_bytes": bytes,
            "keys": all_keys,
            "bits_per_key": bits_per_key(bytes, all_keys),
            "estimated_rate": (all_keys > 0).then(|| passing / all_keys as f64),
        },
        "tables": tables,
        "logs": logs,
    })
}

fn database_text(facts: &Value) -> String {
    let cell = |shown: Option<String>| shown.unwrap_or_else(|| "-".into());
    // Escaped, so that a name cannot steer the terminal.
    let word = |value: &Value| cell(value.as_str().map(|text| text.escape_debug().to_string()));
    let count = |value: &Value| cell(value.as_u64().map(show_count));
    let figures = |facts: &Value| {
        [
            cell(facts["filter_bytes"].as_u64().map(show_bytes)),
            count(&facts["keys"]),
            cell(
                facts["bits_per_key"]
                    .as_f64()
                    .map(|bits| format!("{bits:.2}")),
            ),
            cell(facts["estimated_rate"].as_f64().map(show_rate)),
        ]
    };
    let tables = list(&facts["tables"]).iter().map(|table| {
        let prefix = table["prefix"]
            .as_u64()
            .map(|bytes| format!(", prefix {bytes}"));
        let filter = word(&table["filter"]) + &prefix.unwrap_or_default();
        let labels = [
            word(&table["file"]),
            word(&table["column_family"]),
            filter,
            count(&table["level"]),
        ];
        [labels, figures(table)].concat()
    });
    let total = [
        ["total", "", "", ""].map(String::from),
        figures(&facts["total"]),
    ]
    .concat();
    let header = [
        "table", "family", "filter", "level", "memory", "keys", "bits/key", "rate",
    ];
    let mut text = terminal::table(&header, 3, tables.chain([total]));
    for log in list(&facts["logs"])
        .iter()
        .filter(|log| log["keys"].as_u64() > Some(0))
    {
        text += &format!(
            "\n{} is a log of {} keys.",
            word(&log["file"]),
            count(&log["keys"])
        );
    }
    text
}
