//! What a Parquet column's values mean as keys.

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use bloomwire::KeyType;
use bloomwire_foreign::ParquetCalendar;
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::schema::types::ColumnDescriptor;
use uuid::Uuid;

use crate::input::batch::Batch;
use crate::input::bytes::MAX_LINE;
use crate::input::options::{Options, Purpose};

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Signed,
    Unsigned,
    Date,
    /// A time or timestamp, which has too many spellings to have one here.
    Ticks,
    Text,
    Binary,
    Uuid,
}

impl Meaning {
    pub fn of(column: &ColumnDescriptor) -> Result<Self> {
        use {ConvertedType as C, LogicalType as L, Physical as P};
        ensure!(
            column.max_rep_level() == 0,
            "the column {} is inside a list or a map; export it with one value in each row",
            column.path()
        );
        let (physical, converted) = (column.physical_type(), column.converted_type());
        Ok(match (physical, column.logical_type_ref(), converted) {
            (_, _, C::DECIMAL) if column.type_scale() == 0 => Self::Signed,
            (P::INT32 | P::INT64, Some(L::Time(_) | L::Timestamp(_)), _)
            | (_, _, C::TIME_MILLIS | C::TIME_MICROS)
            | (_, _, C::TIMESTAMP_MILLIS | C::TIMESTAMP_MICROS) => Self::Ticks,
            (P::INT96, ..) => bail!(
                "the column {} holds INT96 timestamps, which have no one spelling as keys and do \
                 not fit an integer; cast it to text",
                column.path()
            ),
            (_, _, C::DATE) => Self::Date,
            (_, _, C::UINT_8 | C::UINT_16 | C::UINT_32 | C::UINT_64) => Self::Unsigned,
            (_, _, C::INT_8 | C::INT_16 | C::INT_32 | C::INT_64)
            | (P::INT32 | P::INT64, None | Some(L::Unknown), C::NONE) => Self::Signed,
            (_, _, C::UTF8 | C::ENUM | C::JSON) => Self::Text,
            (_, Some(L::Uuid), _) => Self::Uuid,
            (P::BYTE_ARRAY | P::FIXED_LEN_BYTE_ARRAY, None, C::NONE) => Self::Binary,
            _ => bail!(
                "the column {} holds {} values, which have no one spelling as keys; cast it to \
                 text or to integers",
                column.path(),
                match converted {
                    C::NONE => physical.to_string(),
                    _ => converted.to_string(),
                }
            ),
        })
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Signed | Self::Unsigned)
    }
}

/// Adds one column's values to batches, as the keys that were asked for.
#[derive(Clone, Copy)]
pub struct Values {
    pub meaning: Meaning,
    calendar: ParquetCalendar,
    key_type: KeyType,
    /// Whether numbers go to the filter as integers, and not as text.
    as_integers: bool,
    prints: bool,
    /// Whether the values are parts of keys. Each is then text, and a null is empty text.
    pub are_parts: bool,
}

impl Values {
    pub fn new(
        column: &ColumnDescriptor,
        calendar: ParquetCalendar,
        options: &Options,
    ) -> Result<Self> {
        use Meaning as M;
        let (meaning, name) = (Meaning::of(column)?, column.path());
        let is_small = meaning.is_integer()
            && matches!(column.physical_type(), Physical::INT32 | Physical::INT64);
        match (meaning, options.key_type) {
            (M::Ticks, key_type) if key_type != KeyType::Int => bail!(
                "the column {name} holds times, which have no one spelling as keys; cast it to \
                 text, or take the stored numbers with --key-type int"
            ),
            (M::Signed | M::Unsigned | M::Date, KeyType::Hex) => {
                bail!("the column {name} holds numbers, but the keys are to be hex")
            }
            (M::Uuid, KeyType::Int) => {
                bail!("the column {name} holds UUIDs, but the keys are to be integers")
            }
            _ => Ok(Self {
                meaning,
                calendar,
                key_type: options.key_type,
                as_integers: !options.has_parts()
                    && (options.key_type == KeyType::Int || is_small && options.joins_spellings),
                are_parts: options.has_parts(),
                prints: matches!(options.purpose, Purpose::Print | Purpose::Dedup),
            }),
        }
    }

    /// Whether integers are keys as they stand, with no text made of them.
    pub fn are_bare(self) -> bool {
        self.as_integers && !self.prints
    }

    pub fn push_number(self, number: i128, batch: &mut Batch) -> Result<()> {
        if self.as_integers {
            let bits = u64::try_from(number).or(i64::try_from(number).map(i64::cast_unsigned));
            let bits = bits.ok().with_context(|| {
                format!("{number} has more than 64 bits; --key-type text takes its digits")
            })?;
            batch.integers.extend(bits.to_le_bytes());
        }
        if self.meaning == Meaning::Date && self.key_type == KeyType::Text {
            let date = self.calendar.spell(number.try_into()?)?;
            batch.text.push_with(|text| write!(text, "{date}"))?;
        } else if !self.are_bare() {
            batch.text.push_with(|text| write!(text, "{number}"))?;
        }
        Ok(())
    }

    pub fn push_bytes(self, value: &[u8], batch: &mut Batch) -> Result<()> {
        ensure!(
            value.len() <= MAX_LINE,
            "the value is longer than 16 MiB, the limit for a key"
        );
        match (self.meaning, self.key_type) {
            (Meaning::Signed, _) => self.push_number(big_endian(value)?, batch)?,
            (Meaning::Binary | Meaning::Uuid, KeyType::Hex) => {
                if !self.are_parts {
                    batch.decoded.push(value);
                }
                batch.text.push_with(|text| {
                    let start = text.len();
                    text.resize(start + 2 * value.len(), 0);
                    hex::encode_to_slice(value, &mut text[start..])
                })?;
            }
            (Meaning::Uuid, _) => {
                let uuid = Uuid::from_slice(value).ok();
                let uuid = uuid.context("the UUID is not 16 bytes long")?;
                batch.text.push_with(|text| write!(text, "{uuid}"))?;
            }
            _ => batch.text.push(value),
        }
        Ok(())
    }
}

/// A decimal's digits, which are stored in two's complement.
fn big_endian(value: &[u8]) -> Result<i128> {
    ensure!(
        (1..=16).contains(&value.len()),
        "the decimal is {} bytes long, and only 1 to 16 are read",
        value.len()
    );
    let first = i128::from(value[0].cast_signed());
    let append = |high: i128, &byte: &u8| high << 8 | i128::from(byte);
    Ok(value[1..].iter().fold(first, append))
}
