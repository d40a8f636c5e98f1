//! The server's time, in the unit that a timed filter records.

use std::time::UNIX_EPOCH;

use bloomwire::{Ability, ClockUnit, Filter};

use crate::error::{Error, Result};

pub fn unit_name(unit: ClockUnit) -> &'static str {
    match unit {
        ClockUnit::Seconds => "s",
        ClockUnit::Millis => "ms",
        ClockUnit::Micros => "us",
        ClockUnit::Nanos => "ns",
        _ => "own",
    }
}

/// The time since 1970, unless the unit is a program's own.
pub fn now_in(unit: ClockUnit) -> Option<u64> {
    let since = UNIX_EPOCH.elapsed().unwrap_or_default();
    (since.as_nanos() / unit.length()?.as_nanos())
        .try_into()
        .ok()
}

/// The time now, if the filter goes by the wall clock.
pub fn now(filter: &Filter) -> Option<u64> {
    now_in(filter.clock().ok()?.unit)
}

/// Whether the filter is timed, and does not say what its clock counts.
pub fn lacks_unit(filter: &Filter) -> bool {
    filter.geometry().kind().supports(Ability::Expire) && now(filter).is_none()
}

/// Takes the user's word for a filter's unit. A wrong one would empty the filter at once.
pub fn state_unit(filter: &mut Filter, unit: ClockUnit) -> Result<()> {
    let Some(now) = now_in(unit) else {
        return Ok(());
    };
    let clock = filter.clock();
    let clock = clock.map_err(|_| Error::Text("ERR UNIT is for a timed filter with a clock"))?;
    if !(now / 2..now.saturating_mul(2)).contains(&clock.now) {
        let (time, name) = (clock.now, unit_name(unit));
        return Err(Error::Refused(format!(
            "the file's clock reads {time}, which is no recent time in {name} since 1970"
        )));
    }
    if clock.unit != unit {
        filter.set_clock_unit(unit)?;
    }
    Ok(())
}

/// Completes a filter that a server stored before files recorded their unit. Such a server held
/// only timed filters that count milliseconds.
pub fn upgrade(filter: &mut Filter) -> Result<()> {
    if lacks_unit(filter) {
        filter.set_clock_unit(ClockUnit::Millis)?;
    }
    Ok(())
}
