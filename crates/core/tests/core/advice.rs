use bloomwire::Kind;
use bloomwire::advanced::{ARRIVALS, DEPARTURES, PLACES, advise};

#[test]
fn each_job_gets_its_kind() {
    let index = |names: &[&str], name: &str| names.iter().position(|&n| n == name).unwrap();
    for (arrival, departure, place, rate, kind) in [
        ("known", "time", "flash", 0.01, Kind::Timed),
        ("unbounded", "count", "device", 0.01, Kind::Window),
        ("unbounded", "removed", "server", 0.01, Kind::Elastic),
        ("unbounded", "removed", "device", 0.01, Kind::Counting),
        ("known", "removed", "server", 0.01, Kind::Cuckoo),
        ("known", "never", "device", 0.01, Kind::Static),
        ("unbounded", "never", "server", 0.01, Kind::Elastic),
        ("unbounded", "never", "flash", 0.01, Kind::Classic),
        ("counted", "never", "device", 0.01, Kind::Classic),
        ("counted", "never", "flash", 1e-6, Kind::Blocked),
        ("counted", "never", "server", 0.01, Kind::Blocked),
        ("counted", "never", "server", 1e-6, Kind::Classic),
    ] {
        let (advised, _) = advise(
            index(&ARRIVALS, arrival),
            index(&DEPARTURES, departure),
            index(&PLACES, place),
            rate,
            1000,
        );
        assert_eq!(advised, kind, "{arrival} {departure} {place} {rate}");
    }
    assert_eq!(advise(0, 0, 0, 1e-6, 1_000_000).0, Kind::Blocked);
}
