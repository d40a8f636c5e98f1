use bloomwire::advanced::{ARRIVALS, DEPARTURES, PLACES, advise};
use bloomwire::{Kind, Sizing};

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
            Sizing::new().keys(1000).rate(rate),
        );
        assert_eq!(advised, kind, "{arrival} {departure} {place} {rate}");
    }
}

#[test]
fn the_advice_follows_the_numbers() {
    let at = |keys, rate| Sizing::new().keys(keys).rate(rate);
    assert_eq!(advise(0, 0, 0, at(1_000_000, 1e-6)).0, Kind::Blocked);
    assert_eq!(advise(0, 0, 2, at(1000, 0.01).hashes(7)).0, Kind::Classic);
    assert_eq!(advise(1, 0, 0, at(50, 0.01)).0, Kind::Classic);
    assert_eq!(advise(0, 1, 0, at(5, 0.01)).0, Kind::Counting);
    let budget = Sizing::new().bytes(4096).rate(0.01);
    assert_eq!(advise(2, 0, 0, budget).0, Kind::Classic);
    assert_eq!(advise(1, 0, 0, budget).0, Kind::Static);
}

#[test]
fn the_advised_kind_has_a_plan() {
    let (keys, budget) = (Sizing::new().keys(1000), Sizing::new().bytes(4096));
    for sizing in [
        keys.rate(1e-9),
        keys.rate(0.01).hashes(7),
        keys.bytes(512),
        budget.rate(0.01),
    ] {
        for job in 0..ARRIVALS.len() * DEPARTURES.len() * PLACES.len() {
            let (kind, _) = advise(job % 3, job / 3 % 4, job / 12, sizing);
            assert!(sizing.kind(kind).plan().is_ok(), "{kind} for {sizing:?}");
        }
    }
}
