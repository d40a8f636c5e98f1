//! Other systems' filters, behind `--format`.

mod build;
mod describe;
mod open;
mod query;

use anyhow::Result;
use bloomwire_foreign::{Format, KeyType};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

pub use self::build::{Request, merge};
pub use self::open::{Opened, open};
use crate::args::{Keys, Spelling};
use crate::input::{Options, Stream};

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

fn key_type(spelling: Spelling) -> KeyType {
    match spelling {
        Spelling::Text => KeyType::Text,
        Spelling::Hex => KeyType::Hex,
        Spelling::Int => KeyType::Int,
        Spelling::Int32 => KeyType::Int32,
        Spelling::Utf16 => KeyType::Utf16,
    }
}

/// Reads keys as text, since each format turns text into bytes in its own way.
fn stream(keys: &Keys, mut options: Options, spelling: Spelling) -> Result<Stream<()>> {
    options.trim |= !matches!(spelling, Spelling::Text | Spelling::Utf16);
    Stream::plain(keys.sources(), &options)
}
