//! Writers that store old dates in the calendar of their day, where Parquet's is always Gregorian.

use chrono::{DateTime, Datelike, NaiveDate};
use parquet::file::metadata::FileMetaData;

/// 15 October 1582, in days since 1970. The day before was 4 October.
const FIRST_GREGORIAN_DAY: i128 = -141_427;
/// 1 March of the Julian year 0.
const JULIAN_EPOCH: i128 = -719_470;
/// 2 January 1900. Before it, such a writer also shifts instants by its time zone's local mean time.
const FIRST_UNSHIFTED_DAY: i128 = -25_566;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Calendar {
    Gregorian,
    /// Julian before the reform: Spark's `LEGACY` rebase modes, and Hive's default.
    Hybrid,
}

impl Calendar {
    pub fn of(file: &FileMetaData) -> Self {
        let mut notes = file.key_value_metadata().into_iter().flatten();
        let is_hybrid = notes.any(|note| match note.key.as_str() {
            "org.apache.spark.legacyDateTime" | "org.apache.spark.legacyINT96" => true,
            "writer.date.proleptic" => note.value.as_deref() == Some("false"),
            _ => false,
        });
        if is_hybrid {
            Self::Hybrid
        } else {
            Self::Gregorian
        }
    }

    /// The day, since 1970, under which the writer stores `date`.
    pub fn day(self, date: NaiveDate) -> i128 {
        let gregorian = (date - DateTime::UNIX_EPOCH.date_naive()).num_days().into();
        if self == Self::Gregorian || gregorian >= FIRST_GREGORIAN_DAY {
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

    /// Whether an instant on this day, since 1970, is stored as it is.
    pub fn keeps_instants_of(self, day: i128) -> bool {
        self == Self::Gregorian || day >= FIRST_UNSHIFTED_DAY
    }
}
