//! The golden vectors as C initializers, for the structs of `tests/c/golden.h`.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::project;

pub fn source() -> Result<String> {
    let json = fs::read(project::root().join("tests/vectors/filters.json"))?;
    let vectors: Value = serde_json::from_slice(&json)?;
    let (mut source, mut filters) = (String::new(), Vec::new());
    for (index, vector) in items(&vectors["filters"])?.iter().enumerate() {
        let (operations, probes) = (items(&vector["operations"])?, items(&vector["probes"])?);
        let steps: Vec<_> = operations.iter().chain(probes).map(step).collect();
        source += &array("golden_step", &format!("steps_{index}"), &steps);
        filters.push(format!(
            "{}, {}, {}, {}, {}, steps_{index}, {}",
            vector["name"],
            geometry(&vector["geometry"]),
            options(&vector["hasher"]),
            slice(&vector["metadata"]),
            slice(&vector["file"]),
            steps.len()
        ));
    }
    let combinations: Vec<_> = items(&vectors["combinations"])?
        .iter()
        .map(combination)
        .collect();
    source += &array("golden_filter", "golden_filters", &filters);
    source += &array("golden_combination", "golden_combinations", &combinations);
    Ok(source)
}

fn items(list: &Value) -> Result<&Vec<Value>> {
    list.as_array().context("the vectors lack a list")
}

fn array(of: &str, name: &str, rows: &[String]) -> String {
    let rows: String = rows.iter().map(|row| format!("  {{{row}}},\n")).collect();
    format!("static const {of} {name}[] = {{\n{rows}}};\n")
}

fn step(step: &Value) -> String {
    let result = match step["result"] {
        Value::Bool(true) => "YES",
        Value::String(_) => "ERROR",
        _ => "NO",
    };
    format!(
        "{}, {}, {}, {result}, {}",
        step["op"].as_str().unwrap_or("probe").to_uppercase(),
        slice(&step["bytes"]),
        integer(&step["int"]),
        integer(&step["digest"])
    )
}

fn geometry(geometry: &Value) -> String {
    format!(
        "{{{}, {}, {}, 0, {}, {}, {}}}",
        constant("KIND", &geometry["kind"]),
        geometry["hashes"],
        geometry["generations"],
        integer(&geometry["cells"]),
        integer(&geometry["capacity"]),
        geometry["rate"]
    )
}

fn options(hasher: &Value) -> String {
    format!(
        "{{sizeof(bloomwire_options), {}, {}, {}, {}, {}, {}, (const uint8_t *){}}}",
        constant("HASH", &hasher["hash"]),
        u8::from(hasher["ignore_case"] == true),
        hasher["prefix"],
        hasher["key_length"],
        constant("KEY_TYPE", &hasher["key_type"]),
        integer(&hasher["seed"]),
        literal(&hasher["secret"])
    )
}

fn combination(vector: &Value) -> String {
    let files = ["first", "second", "union", "intersection", "folded_payload"];
    format!(
        "{}, {}, {}",
        vector["name"],
        files.map(|name| slice(&vector[name])).join(", "),
        integer(&vector["folded_cells"])
    )
}

fn constant(family: &str, name: &Value) -> String {
    format!("BLOOMWIRE_{family}_{}", name.as_str().unwrap_or_default()).to_uppercase()
}

/// A negative number wraps, as an integer key does.
fn integer(decimal: &Value) -> String {
    format!("{}ULL", decimal.as_str().unwrap_or("0"))
}

fn slice(hex: &Value) -> String {
    let len = hex.as_str().unwrap_or_default().len() / 2;
    format!("{{{}, {len}}}", literal(hex))
}

fn literal(hex: &Value) -> String {
    hex.as_str().map_or("NULL".into(), |hex| {
        let bytes = (0..hex.len()).step_by(2);
        let escapes: String = bytes.map(|at| format!("\\x{}", &hex[at..at + 2])).collect();
        format!("\"{escapes}\"")
    })
}
