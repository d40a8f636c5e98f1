//! The clocks of timed filters. A file records its unit, and the command guesses none.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bloomwire::{Clock, ClockUnit};

use crate::args;

/// The start of the year 2286, counted from 1970.
pub const LATEST: Duration = Duration::from_secs(10_000_000_000);
/// From 2001 on. A time in one unit is outside this range when it is read in any other.
const BELIEVABLE: Range<Duration> = Duration::from_secs(1_000_000_000)..LATEST;

pub fn name(unit: ClockUnit) -> &'static str {
    match unit {
        ClockUnit::Seconds => "s",
        ClockUnit::Millis => "ms",
        ClockUnit::Micros => "us",
        ClockUnit::Nanos => "ns",
        _ => "own",
    }
}

/// How long `ticks` of a wall clock last.
pub fn span(unit: ClockUnit, ticks: u64) -> Option<Duration> {
    let per_second = 1_000_000_000 / unit.length()?.as_nanos() as u64;
    Some(Duration::from_secs(ticks / per_second) + unit.length()? * (ticks % per_second) as u32)
}

/// What the user says of a timed filter whose file records no unit.
#[derive(clap::Args)]
pub struct Timing {
    /// For a timed filter that records no unit: its clock counts these since 1970
    #[arg(long, value_name = "UNIT", value_parser = args::one_of(&ClockUnit::ALL[1..], name))]
    clock_unit: Option<ClockUnit>,

    /// For a timed filter that keeps a program's own time: that time now
    #[arg(long, value_name = "TIME", conflicts_with = "clock_unit")]
    at: Option<u64>,
}

impl Timing {
    /// The unit of `clock`, which is that of the filter at `path`, and the time now in that unit.
    pub fn now(&self, path: &Path, clock: Clock) -> Result<(ClockUnit, u64)> {
        let file = path.display();
        let unit = match (clock.unit, self.clock_unit, self.at) {
            (ClockUnit::Own, _, Some(time)) => return Ok((ClockUnit::Own, time)),
            (ClockUnit::Own, None, None) => bail!(
                "{file} does not record what its clock counts, so new keys could be forgotten \
                 early; if it counts from 1970, state its unit once with --clock-unit, and \
                 otherwise give its time now with --at"
            ),
            (ClockUnit::Own, Some(stated), _) => {
                ensure!(
                    span(stated, clock.now).is_some_and(|time| BELIEVABLE.contains(&time)),
                    "the clock of {file} reads {}, which is no recent time in {} since 1970",
                    clock.now,
                    name(stated)
                );
                stated
            }
            (unit, stated, at) => {
                ensure!(
                    at.is_none() && stated.is_none_or(|stated| stated == unit),
                    "{file} records that its clock counts {} since 1970",
                    name(unit)
                );
                unit
            }
        };
        Ok((
            unit,
            unit.now().context("the system's clock is before 1970")?,
        ))
    }

    /// Refuses the flags for a filter that has no clock.
    pub fn check_unused(&self) -> Result<()> {
        ensure!(
            self.clock_unit.is_none() && self.at.is_none(),
            "--clock-unit and --at are for an existing timed filter"
        );
        Ok(())
    }
}
