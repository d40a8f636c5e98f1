//! The time of timed filters: milliseconds since 1970, as the command counts it.

use std::time::UNIX_EPOCH;

use bloomwire::{Ability, Clock, Filter};

use crate::error::{Error, Result};

pub fn now() -> u64 {
    UNIX_EPOCH
        .elapsed()
        .map_or(0, |time| time.as_millis() as u64)
}

pub fn runs_in(filter: &Filter) -> bool {
    filter.clock().is_ok()
}

/// Refuses a file whose clock has another unit, since the server's time would empty it at once.
pub fn check(filter: &Filter) -> Result<()> {
    let timed = filter.geometry().kind().supports(Ability::Expire);
    if timed
        && !filter
            .clock()
            .is_ok_and(|clock| Clock::UNIX_MILLIS.contains(&clock.now))
    {
        return Err(Error::Text(
            "ERR the file's clock does not count milliseconds since 1970",
        ));
    }
    Ok(())
}
