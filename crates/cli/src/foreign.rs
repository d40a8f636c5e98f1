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

/// What `--key-type` says in a command that also takes `--format`.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeFlag {
    /// A spelling that other systems' filters have.
    Shared(KeyType),
    /// One that only Bloomwire's have.
    Own(bloomwire::KeyType),
}

impl TypeFlag {
    /// The key type for a Bloomwire filter, if it has one.
    pub fn native(self) -> Result<bloomwire::KeyType> {
        Ok(match self {
            Self::Own(key_type) => key_type,
            Self::Shared(KeyType::Text) => bloomwire::KeyType::Text,
            Self::Shared(KeyType::Hex) => bloomwire::KeyType::Hex,
            Self::Shared(KeyType::Int) => bloomwire::KeyType::Int,
            Self::Shared(_) => bail!("--key-type int32 and utf16 go only with --format"),
        })
    }

    /// The key type for another system's filter, if it has one.
    pub fn foreign(self) -> Result<KeyType> {
        match self {
            Self::Shared(key_type) => Ok(key_type),
            Self::Own(key_type) => bail!("only Bloomwire's own filters have --key-type {key_type}"),
        }
    }
}

/// Parses that flag.
pub fn key_type() -> impl TypedValueParser<Value = TypeFlag> {
    use TypeFlag::{Own, Shared};
    const ALL: [(TypeFlag, &str, &str); 7] = [
        (Shared(KeyType::Text), "text", "The text as it stands"),
        (Shared(KeyType::Hex), "hex", "Two hex digits for each byte"),
        (
            Shared(KeyType::Int),
            "int",
            "A decimal integer of up to 64 bits",
        ),
        (
            Own(bloomwire::KeyType::Domain),
            "domain",
            "Domain names, hosts files, wildcards and ad blockers' rules",
        ),
        (
            Own(bloomwire::KeyType::Ip),
            "ip",
            "IP addresses, CIDR blocks and ranges",
        ),
        (
            Shared(KeyType::Int32),
            "int32",
            "With --format: a decimal integer of 32 bits",
        ),
        (
            Shared(KeyType::Utf16),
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
