//! The golden vectors on a board: `tests/vectors/filters.json` as C data for `vectors.c`.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::board::Board;
use super::program;
use crate::project;

pub fn read() -> Result<Value> {
    let json = fs::read_to_string(project::root().join("tests/vectors/filters.json"))?;
    Ok(serde_json::from_str(&json)?)
}

/// The bytes of a step's key, in hex.
pub fn key(step: &Value) -> Result<String> {
    Ok(match step["int"].as_str() {
        Some(digits) => format!("{:016x}", (digits.parse::<i128>()? as u64).swap_bytes()),
        None => step["bytes"].as_str().unwrap_or_default().into(),
    })
}

/// Whether a key needs Unicode's tables, which firmware lacks.
pub fn needs_tables(vector: &Value, key: &[u8]) -> bool {
    vector["hasher"]["unicode"].is_string() && !key.is_ascii()
}

/// Runs them all, and gives their number.
pub fn run(board: &Board) -> Result<usize> {
    let json = read()?;
    let (filters, combinations) = (list(&json["filters"])?, list(&json["combinations"])?);
    let source = format!(
        "static const struct vector vectors[] = {{\n{}}};\n\
         static const struct combination combinations[] = {{\n{}}};\n",
        filters.iter().map(vector).collect::<Result<String>>()?,
        combinations.iter().map(combination).collect::<String>(),
    );
    let folder = program::fresh_folder(board, "vectors")?;
    fs::write(folder.join("vectors.inc"), source)?;

    let elf = folder.join("vectors.elf");
    let mut arguments = vec!["tests/firmware/vectors.c"];
    arguments.extend(board.has_atomics.then_some("-DHAS_ATOMICS"));
    program::link(board, &elf, &arguments)?;
    let (passed, count) = (board.run(&elf)?, filters.len() + combinations.len());
    ensure!(
        passed == count.to_string(),
        "{passed} of {count} vectors ran"
    );
    Ok(count)
}

pub fn list(value: &Value) -> Result<&Vec<Value>> {
    value.as_array().context("the vectors lack a list")
}

/// A number or string, without quotes.
pub fn plain(value: &Value) -> String {
    value.to_string().replace('"', "")
}

fn constant(family: &str, name: &Value) -> String {
    format!("BLOOMWIRE_{family}_{}", plain(name).to_uppercase())
}

/// A string literal of the bytes that `hex` spells.
fn literal(hex: &str) -> String {
    let pairs = (0..hex.len()).step_by(2);
    let escapes: String = pairs.map(|at| format!("\\x{}", &hex[at..at + 2])).collect();
    format!("\"{escapes}\"")
}

/// The initializer of a `bloomwire_slice`.
fn slice(hex: &str) -> String {
    format!("{{{}, {}}}", literal(hex), hex.len() / 2)
}

fn vector(vector: &Value) -> Result<String> {
    let (geometry, hasher) = (&vector["geometry"], &vector["hasher"]);
    let numbers = |object: &Value, names: &[&str]| -> String {
        let field = |&name: &&str| format!(".{name} = {}u, ", plain(&object[name]));
        names.iter().map(field).collect()
    };
    let geometry = format!(
        "{}.kind = {}, .rate = {}",
        numbers(geometry, &["cells", "hashes", "generations", "capacity"]),
        constant("KIND", &geometry["kind"]),
        geometry["rate"],
    );
    let options = format!(
        "{}.size = sizeof(bloomwire_options), .hash = {}, .key_type = {}, .ignore_case = {},
         .secret = (const uint8_t *){}",
        numbers(hasher, &["seed", "prefix", "key_length"]),
        constant("HASH", &hasher["hash"]),
        constant("KEY_TYPE", &hasher["key_type"]),
        hasher["ignore_case"],
        hasher["secret"].as_str().map_or("NULL".into(), literal),
    );
    let steps = list(&vector["operations"])?
        .iter()
        .chain(list(&vector["probes"])?);
    let steps = steps.map(step).collect::<Result<Vec<_>>>()?;
    Ok(format!(
        "{{{}, {{{geometry}}}, {{{options}}}, {}, {}, (const struct step[]){{\n{}}}, {}}},\n",
        vector["name"],
        slice(&plain(&vector["metadata"])),
        slice(&plain(&vector["file"])),
        steps.concat(),
        steps.len(),
    ))
}

fn step(step: &Value) -> Result<String> {
    let operation = step["op"].as_str().unwrap_or("probe").to_uppercase();
    let integer = step["int"].as_str();
    let key = key(step)?;
    // The vectors say whether an inserted key was new; C says whether it was there.
    let result = match step["result"].as_bool() {
        Some(result) if result == (operation == "INSERT") => "BLOOMWIRE_ABSENT",
        Some(_) => "BLOOMWIRE_MAYBE",
        None => "BLOOMWIRE_ERROR_KEY_LENGTH",
    };
    Ok(format!(
        "{{{operation}, {}, {result}, {}, {}u}},\n",
        integer.is_some(),
        slice(&key),
        step["digest"].as_str().unwrap_or("0"),
    ))
}

fn combination(files: &Value) -> String {
    let slices =
        ["first", "second", "union", "intersection"].map(|name| slice(&plain(&files[name])));
    format!("{{{}, {}}},\n", files["name"], slices.join(", "))
}
