//! Writers that store old dates in the calendar of their day, where Parquet's is always Gregorian.

use std::fmt::Display;

use chrono::{DateTime, Datelike, NaiveDate, TimeDelta};
use parquet::file::metadata::FileMetaData;

use crate::Error;

/// 15 October 1582, in days since 1970. The day before was 4 October.
const FIRST_GREGORIAN_DAY: i128 = -141_427;
/// 1 March of the Julian year 0.
const JULIAN_EPOCH: i128 = -719_470;
/// 2 January 1900. Before it, such a writer also shifts instants by its time zone's local mean time.
const FIRST_UNSHIFTED_DAY: i128 = -25_566;

/// The calendar in which a Parquet file counts its days.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ParquetCalendar {
    /// Julian before the reform: Spark 2, later Sparks' `LEGACY` rebase modes, and Hive's default.
    is_hybrid: bool,
}

fn note<'a>(file: &'a FileMetaData, key: &str) -> Option<&'a str> {
    let found = file.key_value_metadata()?.iter().find(|one| one.key == key);
    found.map(|note| note.value.as_deref().unwrap_or_default())
}

impl ParquetCalendar {
    /// The calendar of the file's dates, as its footer tells.
    pub fn of_dates(file: &FileMetaData) -> Self {
        let spark = note(file, "org.apache.spark.version");
        let is_hybrid = note(file, "org.apache.spark.legacyDateTime").is_some()
            || spark.is_some_and(|version| version.starts_with("2."))
            || note(file, "writer.date.proleptic") == Some("false");
        Self { is_hybrid }
    }

    /// Spark has a separate setting for `INT96` timestamps.
    pub(super) fn of_int96(file: &FileMetaData) -> Self {
        let is_hybrid = note(file, "org.apache.spark.legacyINT96").is_some();
        Self {
            is_hybrid: is_hybrid || Self::of_dates(file).is_hybrid,
        }
    }

    /// Spells a stored date, such as `2024-02-29`, as [`ParquetColumn`](crate::ParquetColumn) takes it.
    pub fn spell(self, stored: i32) -> Result<impl Display, Error> {
        let day = i128::from(stored);
        let date = if self.is_hybrid && day < FIRST_GREGORIAN_DAY {
            julian_date(day)
        } else {
            (DateTime::UNIX_EPOCH.date_naive()).checked_add_signed(TimeDelta::days(stored.into()))
        };
        date.ok_or_else(|| Error::Key("the date is out of range".into()))
    }

    /// The day, since 1970, under which the writer stores `date`.
    pub(super) fn day(self, date: NaiveDate) -> i128 {
        let gregorian = (date - DateTime::UNIX_EPOCH.date_naive()).num_days().into();
        if !self.is_hybrid || gregorian >= FIRST_GREGORIAN_DAY {
            return gregorian;
        }
        // Years start in March here, so that a leap day comes last.
        let year = i128::from(date.year()) - i128::from(date.month() < 3);
        let month = i128::from((date.month() + 9) % 12);
        let days =
            365 * year + year.div_euclid(4) + (153 * month + 2) / 5 + i128::from(date.day0());
        // The ten days that the reform left out become the first day after it.
        (JULIAN_EPOCH + days).min(FIRST_GREGORIAN_DAY)
    }

    /// Whether the day before `date` is a leap day that only the Julian calendar has. Spark reads
    /// such a day as `date`, 1 March.
    pub(super) fn follows_lost_day(self, date: NaiveDate) -> bool {
        let eve = self.day(date) - 1;
        self.is_hybrid && eve < FIRST_GREGORIAN_DAY && julian_date(eve) == Some(date)
    }

    /// Whether an instant on this day, since 1970, is stored as it is.
    pub(super) fn keeps_instants_of(self, day: i128) -> bool {
        !self.is_hybrid || day >= FIRST_UNSHIFTED_DAY
    }
}

/// The year, month and day that the Julian calendar gives to a day since 1970.
fn julian_date(day: i128) -> Option<NaiveDate> {
    let quarters = 4 * (day - JULIAN_EPOCH) + 3;
    let (year, in_year) = (quarters.div_euclid(1461), quarters.rem_euclid(1461) / 4);
    let month = (5 * in_year + 2) / 153;
    let in_month = in_year - (153 * month + 2) / 5;
    let year = (year + i128::from(month >= 10)).try_into().ok()?;
    let first = NaiveDate::from_ymd_opt(year, (month as u32 + 2) % 12 + 1, 1)?;
    first.checked_add_signed(TimeDelta::days(in_month as i64))
}
