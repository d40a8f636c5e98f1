//! The golden vectors as C initializers, for the structs of `tests/c/golden.h`.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::project;

pub fn source() -> Result<String> {
    let json = fs::read(project::root().join("tests/vectors/filters.json"))?;
    let vectors: Value = serde_json::from_slice(&json)?;
    let mut source = filters("golden_filters", &vectors["filters"])?;
    source += &filters("golden_static", &vectors["static"])?;
    source += &filters("golden_blocklists", &vectors["blocklists"])?;
    let combinations: Vec<_> = items(&vectors["combinations"])?
        .iter()
        .map(combination)
        .collect();
    source += &array("golden_combination", "golden_combinations", &combinations);
    Ok(source)
}

fn filters(name: &str, vectors: &Value) -> Result<String> {
    let (mut source, mut rows) = (String::new(), Vec::new());
    for (index, vector) in items(vectors)?.iter().enumerate() {
        let steps = steps(vector)?;
        source += &array("golden_step", &format!("{name}_{index}"), &steps);
        rows.push(format!(
            "{}, {}, {}, {}, {}, {}, {name}_{index}, {}",
            vector["name"],
            geometry(&vector["geometry"]),
            options(&vector["hasher"]),
            parts(vector),
            slice(&vector["metadata"]),
            slice(&vector["file"]),
            steps.len()
        ));
    }
    Ok(source + &array("golden_filter", name, &rows))
}

/// The operations, or a static filter's two lists, and then the probes.
fn steps(vector: &Value) -> Result<Vec<String>> {
    let mut steps = Vec::new();
    if let Some(operations) = vector["operations"].as_array() {
        steps.extend(operations.iter().map(step));
    } else {
        for (op, list, range) in [
            ("insert", "keys", "key_range"),
            ("exclude", "never", "never_range"),
        ] {
            for key in items(&vector[list])? {
                steps.push(step(
                    &json!({"op": op, "bytes": key["bytes"], "int": key["int"]}),
                ));
            }
            let [start, end] = [0, 1].map(|at| vector[range][at].to_string());
            steps.push(step(
                &json!({"op": format!("{op}_range"), "int": start, "end": end}),
            ));
        }
    }
    steps.extend(items(&vector["probes"])?.iter().map(step));
    Ok(steps)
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
    let status = step["status"].as_str();
    format!(
        "{}, {}, {}, {result}, {}, {}, {}, {}, {}",
        step["op"].as_str().unwrap_or("probe").to_uppercase(),
        slice(&step["bytes"]),
        integer(&step["int"]),
        status.map_or("0".into(), |name| format!("BLOOMWIRE_ERROR_{name}")),
        integer(&step["digest"]),
        integer(&step["duration"]),
        integer(&step["now"]),
        integer(&step["end"])
    )
}

fn parts(vector: &Value) -> String {
    let (kind, hasher) = (&vector["geometry"]["kind"], &vector["hasher"]);
    let folds = hasher["ignore_case"] == true || hasher["unicode"] == "caseless";
    let hash = match hasher["hash"].as_str() {
        Some("xxh3") if folds => "xxh3_ignore_case",
        hash => hash.unwrap_or_default(),
    };
    format!("USE({}), USE({hash})", kind.as_str().unwrap_or_default())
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
        "{{sizeof(bloomwire_options), {}, {}, {}, {}, {}, {}, (const uint8_t *){}, {}, {}}}",
        constant("HASH", &hasher["hash"]),
        u8::from(hasher["ignore_case"] == true),
        hasher["prefix"],
        hasher["key_length"],
        constant("KEY_TYPE", &hasher["key_type"]),
        integer(&hasher["seed"]),
        literal(&hasher["secret"]),
        constant("UNICODE", &hasher["unicode"]),
        u8::from(hasher["verbatim"] == true)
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
    format!("BLOOMWIRE_{family}_{}", name.as_str().unwrap_or("none")).to_uppercase()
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
