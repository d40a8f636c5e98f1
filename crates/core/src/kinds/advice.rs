//! Which kind suits a job. The command and the calculator both ask here.

use core::ffi::CStr;

use crate::base::names::Kind;
use crate::base::sizing::Sizing;

/// How keys arrive. In each list of answers, the first is the one to assume.
pub const ARRIVALS: [&str; 3] = ["counted", "known", "unbounded"];
/// How keys leave.
pub const DEPARTURES: [&str; 4] = ["never", "removed", "time", "count"];
/// Where the filter lives.
pub const PLACES: [&str; 3] = ["server", "device", "flash"];

/// A kind, and why, for an index into each list of answers. `sizing` has the job's numbers, and
/// names no kind.
pub fn advise(
    arrival: usize,
    departure: usize,
    place: usize,
    sizing: Sizing,
) -> (Kind, &'static CStr) {
    use Kind::{Blocked, Classic, Counting, Cuckoo, Elastic, Static, Timed, Window};
    let suits = |kind| sizing.kind(kind).plan().is_ok();
    let leaner = |kind, than| cost(sizing, kind) < cost(sizing, than);
    let is_default = |kind| sizing.plan().is_ok_and(|plan| plan.kind == kind);
    match (arrival, departure, place) {
        (_, 2, _) => (Timed, c"It keeps each key for the time that you choose, however many keys arrive, and then forgets it."),
        (_, 3, _) => (Window, c"It keeps the latest keys and forgets older ones, so it never fills up."),
        (2, 1, 0) if suits(Elastic) => (Elastic, c"It needs no size. Made removable, it grows as keys come and shrinks as they go."),
        (2, 1, _) => (Counting, c"It removes keys, in memory that never grows. If more keys come than you planned for, it takes them and gives more false positives."),
        (_, 1, _) if leaner(Cuckoo, Counting) => (Cuckoo, c"It removes keys in the least memory. If one key can be added many times, or filters must merge, take a removable elastic filter."),
        (_, 1, _) => (Counting, c"It removes keys, and with these numbers a cuckoo filter would save no memory."),
        (1, ..) if leaner(Static, Classic) => (Static, c"It takes the least memory, and can shut out a second list of keys for certain. To change the keys, build it again."),
        (1, ..) if suits(Static) => (Classic, c"With these numbers a static filter would save no memory. Take static only to shut out a second list of keys for certain."),
        (2, _, 0) if suits(Elastic) => (Elastic, c"It needs no size: it grows with its keys, and keeps within the rate at every count."),
        (2, ..) => (Classic, c"Its memory never grows, so give it all that you can spare. If more keys come than you planned for, it keeps them and gives more false positives."),
        (_, _, 1) => (Classic, c"It takes little memory and little code, and on a microcontroller a blocked filter is no faster."),
        (_, _, 2) if suits(Blocked) => (Blocked, c"A query is one read of 64 bytes from the flash, where other kinds make several."),
        _ if is_default(Blocked) => (Blocked, c"It is the fastest, since a query reads just one place in memory. With these numbers that is worth its extra size."),
        _ if suits(Blocked) => (Classic, c"A blocked filter is faster, but with these numbers it is not worth its extra size."),
        _ => (Classic, c"A blocked filter is faster, but cannot have this size or this number of hashes."),
    }
}

/// How badly a kind does on the number that `sizing` leaves open.
fn cost(sizing: Sizing, kind: Kind) -> f64 {
    match sizing.kind(kind).plan() {
        Err(_) => f64::INFINITY,
        Ok(plan) if sizing.keys.is_none() => -(plan.capacity as f64),
        Ok(plan) if sizing.rate.is_none() => plan.rate,
        Ok(plan) => plan.bytes() as f64,
    }
}
