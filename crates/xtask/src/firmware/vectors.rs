//! The golden vectors on a board: `tests/vectors/filters.json` as C data for `vectors.c`.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::board::Board;
use super::program;
use crate::project;

/// The vectors are shared among so many programs, so that each fits a board's flash.
const PROGRAMS: usize = 4;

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

/// Every vector that has a file and probes.
pub fn filters(json: &Value) -> Result<Vec<&Value>> {
    Ok(list(&json["filters"])?
        .iter()
        .chain(list(&json["static"])?)
        .chain(list(&json["amended"])?)
        .collect())
}

/// Whether a step's key needs Unicode's tables, which firmware lacks.
fn needs_tables(vector: &Value, step: &Value) -> bool {
    let key = key(step).and_then(|key| Ok(hex::decode(key)?));
    vector["hasher"]["unicode"].is_string() && key.is_ok_and(|key| !key.is_ascii())
}

/// The name of the status that a step gives in firmware.
pub fn status(vector: &Value, step: &Value) -> String {
    // The vectors say whether an inserted key was new; C says whether it was there.
    match step["result"].as_bool() {
        _ if step["status"] != "KEY_LENGTH" && needs_tables(vector, step) => {
            "BLOOMWIRE_ERROR_NO_UNICODE".into()
        }
        _ if step["status"].is_string() => constant("ERROR", &step["status"]),
        Some(result) if result != (step["op"] == "insert") => "BLOOMWIRE_MAYBE".into(),
        _ => "BLOOMWIRE_ABSENT".into(),
    }
}

/// Runs them all, and gives their number.
pub fn run(board: &Board) -> Result<usize> {
    let json = read()?;
    let (filters, combinations) = (filters(&json)?, list(&json["combinations"])?);
    let folder = program::fresh_folder(board, "vectors")?;
    let elf = folder.join("vectors.elf");
    let mut arguments = vec!["tests/firmware/vectors.c"];
    arguments.extend(board.has_atomics.then_some("-DHAS_ATOMICS"));
    for part in filters.chunks(filters.len().div_ceil(PROGRAMS)) {
        let source = format!(
            "static const struct vector vectors[] = {{\n{}}};\n\
             static const struct combination combinations[] = {{\n{}}};\n",
            (part.iter().copied().map(vector)).collect::<Result<String>>()?,
            combinations.iter().map(combination).collect::<String>(),
        );
        fs::write(folder.join("vectors.inc"), source)?;
        program::link(board, &elf, &arguments)?;
        let (passed, count) = (board.run(&elf)?, part.len() + combinations.len());
        ensure!(
            passed == count.to_string(),
            "{passed} of {count} vectors ran"
        );
    }
    Ok(filters.len() + combinations.len())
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
         .verbatim = {}, .secret = (const uint8_t *){}, .unicode = {}",
        numbers(hasher, &["seed", "prefix", "key_length"]),
        constant("HASH", &hasher["hash"]),
        constant("KEY_TYPE", &hasher["key_type"]),
        hasher["ignore_case"],
        hasher["verbatim"],
        hasher["secret"].as_str().map_or("NULL".into(), literal),
        hasher["unicode"]
            .as_str()
            .map_or("0".into(), |_| constant("UNICODE", &hasher["unicode"])),
    );
    // Firmware only reads the files that it could not have built.
    let operations = vector["operations"].as_array();
    let operations =
        operations.filter(|steps| !steps.iter().any(|step| needs_tables(vector, step)));
    let steps = operations
        .into_iter()
        .flatten()
        .chain(list(&vector["probes"])?);
    let steps = steps.map(|each| step(vector, each));
    let steps = steps.collect::<Result<Vec<_>>>()?;
    Ok(format!(
        "{{{}, {{{geometry}}}, {{{options}}}, {}, {}, (const struct step[]){{\n{}}}, {}, {}}},\n",
        vector["name"],
        slice(&plain(&vector["metadata"])),
        slice(&plain(&vector["file"])),
        steps.concat(),
        steps.len(),
        operations.is_some(),
    ))
}

fn step(vector: &Value, step: &Value) -> Result<String> {
    let number = |name: &str| plain(step.get(name).unwrap_or(&0.into()));
    Ok(format!(
        "{{{}, {}, {}, {}, {}u, {}u, {}u}},\n",
        step["op"].as_str().unwrap_or("probe").to_uppercase(),
        step["int"].is_string(),
        status(vector, step),
        slice(&key(step)?),
        number("digest"),
        number("duration"),
        number("now"),
    ))
}

fn combination(files: &Value) -> String {
    let slices =
        ["first", "second", "union", "intersection"].map(|name| slice(&plain(&files[name])));
    format!("{{{}, {}}},\n", files["name"], slices.join(", "))
}
