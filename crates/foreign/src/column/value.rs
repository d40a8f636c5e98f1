//! From a value's text to the physical bytes that a Parquet writer hashed.

use std::ops::RangeInclusive;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::Sign;
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::ColumnDescriptor;
use uuid::Uuid;

use super::calendar::ParquetCalendar;
use crate::error::require;
use crate::key::{integer, not_a};
use crate::{Error, Format, KeyType};

// Units of time, in nanoseconds.
const MILLISECOND: i128 = 1_000_000;
const MICROSECOND: i128 = 1000;
const SECOND: i128 = 1000 * MILLISECOND;
const DAY: i128 = 86_400 * SECOND;
const JULIAN_DAY_OF_1970: i128 = 2_440_588;
/// Bounds the work for one decimal. The widest in use has 76 digits in 32 bytes.
const MAX_DECIMAL_LENGTH: usize = 256;

/// The keys under which a value may have been stored.
pub(super) enum Probe {
    One(Vec<u8>),
    /// Zero, which equals negative zero; and a date that two stored days are read as.
    Either([Vec<u8>; 2]),
    /// NaN, which has millions of encodings; Booleans, which have no defined one; and instants that
    /// the writer shifted by its own time zone.
    Undecidable,
}

#[derive(Debug)]
enum Meaning {
    Bytes(KeyType),
    Boolean,
    Integer(RangeInclusive<i128>),
    Float,
    Decimal { scale: i64, big_endian: bool },
    Date,
    Time { unit: i128 },
    Timestamp { unit: i128, utc: bool },
    Int96,
    Uuid,
}

#[derive(Debug)]
pub(super) struct ValueType {
    meaning: Meaning,
    /// The physical value's length, or 0 where it varies.
    width: usize,
    calendar: ParquetCalendar,
    pub is_binary: bool,
}

fn nanoseconds(unit: &TimeUnit) -> i128 {
    match unit {
        TimeUnit::MILLIS => MILLISECOND,
        TimeUnit::MICROS => MICROSECOND,
        TimeUnit::NANOS => 1,
    }
}

fn signed(width: usize) -> Meaning {
    Meaning::Integer(-(1 << (8 * width - 1))..=(1 << (8 * width - 1)) - 1)
}

/// Reads the logical type, or failing that the older converted type.
fn meaning(column: &ColumnDescriptor, width: usize) -> Option<Meaning> {
    use {ConvertedType as C, LogicalType as L, Physical as P};
    let (physical, logical) = (column.physical_type(), column.logical_type_ref());
    let decimal = |big_endian| Meaning::Decimal {
        scale: column.type_scale().into(),
        big_endian,
    };
    Some(match (physical, logical, column.converted_type()) {
        (P::BOOLEAN, ..) => Meaning::Boolean,
        (P::FLOAT | P::DOUBLE, ..) => Meaning::Float,
        (P::INT96, ..) => Meaning::Int96,
        (P::INT32 | P::INT64, _, C::DECIMAL) => decimal(false),
        (P::INT32 | P::INT64, Some(L::Time(time)), _) => Meaning::Time {
            unit: nanoseconds(&time.unit),
        },
        (P::INT64, Some(L::Timestamp(time)), _) => Meaning::Timestamp {
            unit: nanoseconds(&time.unit),
            utc: time.is_adjusted_to_u_t_c,
        },
        (P::INT32, _, C::DATE) => Meaning::Date,
        (P::INT32, _, C::TIME_MILLIS) => Meaning::Time { unit: MILLISECOND },
        (P::INT64, _, C::TIME_MICROS) => Meaning::Time { unit: MICROSECOND },
        (P::INT64, _, C::TIMESTAMP_MILLIS) => Meaning::Timestamp {
            unit: MILLISECOND,
            utc: true,
        },
        (P::INT64, _, C::TIMESTAMP_MICROS) => Meaning::Timestamp {
            unit: MICROSECOND,
            utc: true,
        },
        (P::INT32 | P::INT64, _, C::UINT_8 | C::UINT_16 | C::UINT_32 | C::UINT_64) => {
            Meaning::Integer(0..=(1 << (8 * width)) - 1)
        }
        (P::INT32 | P::INT64, None | Some(L::Integer(_) | L::Unknown), _) => signed(width),
        (P::FIXED_LEN_BYTE_ARRAY, _, C::DECIMAL) if width <= MAX_DECIMAL_LENGTH => decimal(true),
        (P::FIXED_LEN_BYTE_ARRAY, Some(L::Uuid), _) => Meaning::Uuid,
        (P::BYTE_ARRAY, _, C::UTF8 | C::ENUM | C::JSON)
        | (P::BYTE_ARRAY | P::FIXED_LEN_BYTE_ARRAY, None, C::NONE) => Meaning::Bytes(KeyType::Text),
        // Among these is a decimal of varying length, which a writer is free to pad.
        _ => return None,
    })
}

impl ValueType {
    pub fn of(
        column: &ColumnDescriptor,
        key_type: KeyType,
        file: &FileMetaData,
    ) -> Result<Self, Error> {
        let (name, physical) = (column.path(), column.physical_type());
        let width = match physical {
            Physical::BOOLEAN | Physical::BYTE_ARRAY => 0,
            Physical::INT32 | Physical::FLOAT => 4,
            Physical::INT64 | Physical::DOUBLE => 8,
            Physical::INT96 => 12,
            Physical::FIXED_LEN_BYTE_ARRAY => column.type_length().max(0) as usize,
        };
        let is_bytes = matches!(
            physical,
            Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY
        );
        let meaning = match (key_type, meaning(column, width)) {
            (KeyType::Text, Some(meaning)) => meaning,
            (KeyType::Hex, _) if is_bytes => Meaning::Bytes(KeyType::Hex),
            (KeyType::Int | KeyType::Int32, Some(meaning @ Meaning::Integer(_))) => meaning,
            (
                KeyType::Int | KeyType::Int32,
                Some(Meaning::Date | Meaning::Time { .. } | Meaning::Timestamp { .. }),
            ) => signed(width),
            (KeyType::Text, None) => {
                let logical = column.logical_type_ref();
                let kind = logical.map_or(column.converted_type().to_string(), |kind| {
                    format!("{kind:?}")
                });
                return Err(Error::Unsupported(format!(
                    "a text key for the column {name} ({kind} in {physical})"
                )));
            }
            _ => {
                return Err(Error::Parameter(format!(
                    "that key type does not suit the {physical} column {name}: leave it as text"
                )));
            }
        };
        Ok(Self {
            meaning,
            width,
            calendar: match physical {
                Physical::INT96 => ParquetCalendar::of_int96(file),
                _ => ParquetCalendar::of_dates(file),
            },
            is_binary: is_bytes
                && column.logical_type_ref().is_none()
                && column.converted_type() == ConvertedType::NONE,
        })
    }

    pub fn probe(&self, text: &[u8]) -> Result<Probe, Error> {
        let width = self.width;
        let expect = |value: Option<i128>, expected| value.ok_or_else(|| not_a(text, expected));
        let number = match self.meaning {
            Meaning::Boolean => return Ok(Probe::Undecidable),
            Meaning::Float => return float(text, width).ok_or_else(|| not_a(text, "a number")),
            Meaning::Bytes(key_type) => {
                let key = key_type
                    .encode(Format::Parquet, text, &mut Vec::new())?
                    .to_vec();
                require!(
                    width == 0 || key.len() == width,
                    Key,
                    "the column's values have {width} bytes, and this key has {}",
                    key.len()
                );
                return Ok(Probe::One(key));
            }
            Meaning::Uuid => {
                let uuid: Uuid = parse(text).ok_or_else(|| not_a(text, "a UUID"))?;
                return Ok(Probe::One(uuid.as_bytes().into()));
            }
            Meaning::Decimal { scale, big_endian } => {
                let expected =
                    || format!("a number with up to {scale} decimals that fits the column");
                let mut key =
                    decimal(text, scale, width).ok_or_else(|| not_a(text, &expected()))?;
                if big_endian {
                    key.reverse();
                }
                return Ok(Probe::One(key));
            }
            Meaning::Integer(ref range) => integer(text, range.clone(), &mut Vec::new())?,
            Meaning::Date => {
                let date = date(text).ok_or_else(|| not_a(text, "a date such as 2024-02-29"))?;
                let day = self.calendar.day(date);
                if self.calendar.follows_lost_day(date) {
                    let key = |day: i128| day.to_le_bytes()[..width].into();
                    return Ok(Probe::Either([day, day - 1].map(key)));
                }
                day
            }
            Meaning::Time { unit } => {
                count(text, expect(time(text), "a time such as 13:45:00")?, unit)?
            }
            Meaning::Timestamp { unit, utc } => {
                let instant = timestamp(text, utc)?;
                let count = count(text, instant, unit)?;
                if !self.calendar.keeps_instants_of(instant.div_euclid(DAY)) {
                    return Ok(Probe::Undecidable);
                }
                count
            }
            Meaning::Int96 => {
                let instant = timestamp(text, true)?;
                if !self.calendar.keeps_instants_of(instant.div_euclid(DAY)) {
                    return Ok(Probe::Undecidable);
                }
                (instant.div_euclid(DAY) + JULIAN_DAY_OF_1970) << 64 | instant.rem_euclid(DAY)
            }
        };
        Ok(Probe::One(number.to_le_bytes()[..width].into()))
    }
}

/// Parses text that may have white space around it.
fn parse<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text.trim_ascii()).ok()?.parse().ok()
}

fn float(text: &[u8], width: usize) -> Option<Probe> {
    let (value, mut key): (f64, Vec<u8>) = if width == 4 {
        parse(text).map(|value: f32| (value.into(), value.to_le_bytes().into()))?
    } else {
        parse(text).map(|value: f64| (value, value.to_le_bytes().into()))?
    };
    Some(if value.is_nan() {
        Probe::Undecidable
    } else if value == 0.0 {
        key[width - 1] = 0x80;
        Probe::Either([vec![0; width], key])
    } else {
        Probe::One(key)
    })
}

/// The unscaled value, as `width` little-endian bytes.
fn decimal(text: &[u8], scale: i64, width: usize) -> Option<Vec<u8>> {
    let limit = MAX_DECIMAL_LENGTH as u64;
    let value: BigDecimal = parse(Some(text).filter(|text| text.len() as u64 <= limit)?)?;
    if value.fractional_digit_count().abs_diff(scale) > limit {
        return None;
    }
    let scaled = Some(value.with_scale(scale)).filter(|scaled| *scaled == value)?;
    let (unscaled, _) = scaled.into_bigint_and_scale();
    let mut bytes = Some(unscaled.to_signed_bytes_le()).filter(|bytes| bytes.len() <= width)?;
    bytes.resize(
        width,
        if unscaled.sign() == Sign::Minus {
            0xff
        } else {
            0
        },
    );
    Some(bytes)
}

fn date(text: &[u8]) -> Option<NaiveDate> {
    parse(text).filter(|_| has_full_year(text))
}

/// Keeps `24-02-29` from being read as a date in the first century.
fn has_full_year(text: &[u8]) -> bool {
    let year = text
        .trim_ascii()
        .iter()
        .skip_while(|byte| b"+-".contains(byte));
    year.take_while(|byte| byte.is_ascii_digit()).count() >= 4
}

/// Nanoseconds since midnight.
fn time(text: &[u8]) -> Option<i128> {
    let time: NaiveTime = parse(text)?;
    Some(i128::from(time.num_seconds_from_midnight()) * SECOND + i128::from(time.nanosecond()))
}

/// Nanoseconds since 1970. A column of instants needs a zone, and one of local times takes none.
fn timestamp(text: &[u8], utc: bool) -> Result<i128, Error> {
    let joined = String::from_utf8_lossy(text.trim_ascii()).replacen(' ', "T", 1);
    let (instant, expected) = if utc {
        // Databases print a zone of whole hours without its minutes.
        let short_zone = || DateTime::parse_from_str(&joined, "%Y-%m-%dT%H:%M:%S%.f %#z").ok();
        let instant = parse::<DateTime<FixedOffset>>(text).or_else(short_zone);
        (
            instant.map(|time| time.to_utc()),
            "a time with a zone, such as 2024-02-29T13:45:00Z",
        )
    } else {
        let instant = joined
            .parse()
            .ok()
            .map(|time: NaiveDateTime| time.and_utc());
        (
            instant,
            "a time without a zone, such as 2024-02-29T13:45:00",
        )
    };
    let instant = instant
        .filter(|_| has_full_year(text))
        .ok_or_else(|| not_a(text, expected))?;
    Ok(i128::from(instant.timestamp()) * SECOND + i128::from(instant.timestamp_subsec_nanos()))
}

/// The number of whole units in a time.
fn count(text: &[u8], nanoseconds: i128, unit: i128) -> Result<i128, Error> {
    Some(nanoseconds / unit)
        .filter(|&count| count * unit == nanoseconds && i64::try_from(count).is_ok())
        .ok_or_else(|| not_a(text, "within the column's range and precision"))
}
