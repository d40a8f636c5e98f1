//! Other systems' filters, behind `--format`.

mod build;
mod describe;
mod open;
mod query;

use anyhow::{Result, anyhow, bail};
use bloomwire_foreign::{Format, KeyType};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

pub use self::build::{Request, merge};
pub use self::open::{Opened, open};
use crate::input::{Keys, Options, Stream};

pub fn format() -> impl TypedValueParser<Value = Format> {
    let value = |format: &Format| {
        let value = PossibleValue::new(format.name());
        match format {
            Format::Spark => value.help("for Spark 4.1 and later"),
            Format::SparkV1 => value.help("for every Spark"),
            Format::RocksDbLegacy => value.help("for a format_version below 5"),
            _ => value,
        }
    };
    PossibleValuesParser::new(Format::ALL.iter().map(value)).try_map(|name| name.parse::<Format>())
}

/// Parses `--key-type` for a command that also takes `--format`.
pub fn key_type() -> impl TypedValueParser<Value = KeyType> {
    const ALL: [(KeyType, &str, &str); 5] = [
        (KeyType::Text, "text", "The text as it stands"),
        (KeyType::Hex, "hex", "Two hex digits for each byte"),
        (KeyType::Int, "int", "A decimal integer of up to 64 bits"),
        (
            KeyType::Int32,
            "int32",
            "With --format: a decimal integer of 32 bits",
        ),
        (
            KeyType::Utf16,
            "utf16",
            "With --format: text that is hashed as UTF-16",
        ),
    ];
    let values = ALL.map(|(_, name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(values).try_map(|name| {
        let known = ALL.into_iter().find(|known| known.1 == name);
        known.map(|known| known.0).ok_or("unknown name")
    })
}

/// The same key type for a Bloomwire filter, if it has one.
pub fn native(key_type: KeyType) -> Result<bloomwire::KeyType> {
    Ok(match key_type {
        KeyType::Text => bloomwire::KeyType::Text,
        KeyType::Hex => bloomwire::KeyType::Hex,
        KeyType::Int => bloomwire::KeyType::Int,
        _ => bail!("--key-type int32 and utf16 go only with --format"),
    })
}

/// The error for a key that programs store in two ways, where the user has not said which.
fn ask_for_key_type(subject: &str, rival: KeyType) -> anyhow::Error {
    let (what, flag) = match rival {
        KeyType::Int => ("an integer", "int (int32 for 4 bytes)"),
        _ => ("bytes", "hex"),
    };
    anyhow!(
        "{subject} can be stored as {what} or as text, and this format does not record which; say \
         --key-type {flag} or --key-type text"
    )
}

/// Reads keys as text, since each format turns text into bytes in its own way.
fn stream(keys: &Keys, mut options: Options, spelling: KeyType) -> Result<Stream<()>> {
    options.trim |= !matches!(spelling, KeyType::Text | KeyType::Utf16);
    Stream::plain(keys.sources(), &options)
}
