//! Which kind suits a job. The command and the calculator both ask here.

use core::ffi::CStr;

use crate::base::names::Kind;

/// How keys arrive. In each list of answers, the first is the one to assume.
pub const ARRIVALS: [&str; 3] = ["counted", "known", "unbounded"];
/// How keys leave.
pub const DEPARTURES: [&str; 4] = ["never", "removed", "time", "count"];
/// Where the filter lives.
pub const PLACES: [&str; 3] = ["server", "device", "flash"];

/// A kind, and why, for an index into each list of answers, a false-positive rate and a
/// number of keys.
pub const fn advise(
    arrival: usize,
    departure: usize,
    place: usize,
    rate: f64,
    keys: u64,
) -> (Kind, &'static CStr) {
    let lines_suit = matches!(Kind::default_for(keys, rate), Kind::Blocked);
    match (arrival, departure, place) {
        (_, 2, _) => (Kind::Timed, c"It keeps each key for a length of time, however many arrive, and then forgets it."),
        (_, 3, _) => (Kind::Window, c"It keeps the latest keys, and holds its rate for ever in constant memory."),
        (2, 1, 0) => (Kind::Elastic, c"It needs no size. Made removable, it counts the copies of each key, and shrinks as they go."),
        (2, 1, _) => (Kind::Counting, c"It removes keys, and takes more than were planned at a higher rate, where a cuckoo filter would refuse them."),
        (_, 1, _) => (Kind::Cuckoo, c"It removes keys in a quarter of a counting filter's memory. Take counting if keys repeat, or filters must merge."),
        (1, ..) => (Kind::Static, c"A list that is known in full takes about a third less space this way, and can be exact for keys that must stay out. To change it, build it again."),
        (2, _, 0) => (Kind::Elastic, c"It needs no size: it grows with the keys, and keeps the rate at any count."),
        (2, ..) => (Kind::Classic, c"A device's memory cannot grow, so give it all that you can spare. Past its capacity it loses no key, and its rate rises."),
        (_, _, 1) => (Kind::Classic, c"It takes inserts in little memory, and a device without a cache gains nothing from blocks."),
        (_, _, 2) => (Kind::Blocked, c"A query is one read of 64 bytes, where other kinds make several."),
        _ if lines_suit => (Kind::Blocked, c"It is the fastest, with one cache miss for each key, and at this size and rate is worth its extra memory."),
        _ => (Kind::Classic, c"At this size and rate a blocked filter, which is faster, is not worth its extra memory."),
    }
}
