//! The kinds, hashes and key rules that need more than a name on the command line.

use bloomwire::{ClockUnit, Filter, Hasher, Kind, plan};

use crate::shell::{Shell, lines};

const HOUR: u64 = 3_600_000;

#[test]
fn a_plan_too_large_for_some_kinds_shows_the_others() {
    let sh = Shell::new();
    let table = sh.ok("bloomwire plan -n 1e12 -p 1%");
    assert!(table.contains("classic (default)"), "{table}");
    assert!(table.contains("No blocked filter: the filter would be too large"));
    let planned = sh.json("bloomwire plan -n 1e12 --json");
    let count = |list: &str| planned[list].as_array().unwrap().len();
    assert_eq!(count("kinds") + count("unfit"), Kind::ALL.len());
    sh.fails("bloomwire plan -n 1e12 --kind blocked", "too large");
}

#[test]
fn adding_more_than_a_window_holds_warns() {
    let sh = Shell::new();
    sh.ok("bloomwire build --kind window -n 1000 -o f < /dev/null; bloomwire add f keys");
    sh.warns("bloomwire add f others", "last 1,000 of these 20,000 keys");
}

#[test]
fn metadata_is_kept_unless_it_is_given() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 2000 --kind counting --metadata v1 -o f");
    for (command, expected) in [
        ("add f -e a", Some("v1")),
        ("add f -e b --metadata v2", Some("v2")),
        ("remove f -e b --metadata v3", Some("v3")),
        ("merge f -o f", Some("v3")),
        ("merge f f --metadata v4 -o f", Some("v4")),
        ("fold f --kind classic -o f", Some("v4")),
        ("add f --metadata '' /dev/null", None),
    ] {
        let facts = sh.json(&format!("bloomwire {command}; bloomwire info f --json"));
        assert_eq!(facts["metadata"].as_str(), expected, "{command}");
    }
    assert_eq!(sh.count("f keys"), 1000);
}

#[test]
fn a_counting_filter_becomes_the_classic_one_of_its_keys() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 5000 --kind counting -o counting
           bloomwire build keys -n 5000 --kind classic -o built
           bloomwire fold counting --kind classic -o turned
           bloomwire fold counting --kind classic -p 1% -o small");
    assert_eq!(sh.count("turned others"), sh.count("counting others"));
    assert_eq!(sh.count("turned keys") + sh.count("small keys"), 2000);
    assert!(sh.read("turned").len() <= sh.read("built").len());
    assert!(sh.read("small").len() * 3 < sh.read("turned").len());
    let blocked = "bloomwire build keys -o f; bloomwire fold f --kind classic -o f";
    sh.fails(blocked, "only a counting filter");
}

#[test]
fn mix64_takes_integers_and_refuses_other_keys() {
    let sh = Shell::new();
    sh.write("ids", lines("", 0..1000));
    sh.ok("bloomwire build ids --hash mix64 -o f");
    let filter = Filter::load(sh.path("f"), None).unwrap();
    assert!((0..1000u64).all(|id| filter.contains(id)));
    assert_eq!(sh.count("f ids"), 1000);
    for (flags, cause) in [
        ("keys", "keys:1"),
        ("keys --key-type text", "keys:1"),
        ("ids --key-type text --ignore-case", "is for integers"),
    ] {
        let run = sh.run(&format!("bloomwire build {flags} --hash mix64 -o f"));
        let named = run.err.replace(", line ", ":").replace(": line ", ":");
        assert!(run.status == 2 && named.contains(cause), "{run:?}");
    }
}

#[test]
fn a_unicode_rule_is_recorded_and_followed() {
    let sh = Shell::new();
    sh.write("names", "E\u{301}mile\n\u{1106}\u{1175}\u{11ab}\n");
    for (rule, any_case) in [("nfc", 0), ("caseless", 1)] {
        sh.ok(&format!(
            "bloomwire build names -p 1e-6 --unicode {rule} -o f"
        ));
        assert_eq!(sh.json("bloomwire info f --json")["unicode"], rule);
        assert_eq!(sh.count("f -e \u{c9}mile -e \u{bbfc}"), 2);
        assert_eq!(sh.count("f -e \u{e9}MILE"), any_case);
    }
    sh.write("latin1", b"ada\ncaf\xe9\n");
    sh.fails("bloomwire query f latin1", "latin1");
    sh.fails(
        "bloomwire build -e 1 --key-type int --unicode nfc -o f",
        "for text keys",
    );
}

/// Saves as `f` a filter that was given "ada" at `time`, to remember for an hour.
fn save_timed(sh: &Shell, hour: u64, time: u64, unit: ClockUnit) {
    let mut filter =
        Filter::create(plan(Kind::Timed, 100, 1e-6).unwrap(), Hasher::default()).unwrap();
    filter.start_clock(hour, time).unwrap();
    filter.insert("ada").unwrap();
    filter.set_clock_unit(unit).unwrap();
    filter.save(sh.path("f")).unwrap();
}

#[test]
fn a_window_with_a_duration_forgets_by_the_clock() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys --kind window --for 24h -o a; bloomwire build keys --like a -o b");
    let facts = sh.json("bloomwire info b --json");
    assert!(facts["kind"] == "timed" && facts["duration"] == 24 * HOUR);
    assert_eq!(sh.count("a keys") + sh.count("b keys"), 2000);
    assert!(sh.ok("bloomwire info a").contains("1day"));

    let now = facts["now"].as_u64().unwrap();
    for (age, present) in [(HOUR / 2, 1), (2 * HOUR, 0)] {
        save_timed(&sh, HOUR, now - age, ClockUnit::Millis);
        assert_eq!(sh.count("f -e ada"), present);
        sh.ok("bloomwire add f -e bob");
        assert_eq!(sh.count("f -e ada -e bob"), present + 1);
    }
    sh.fails("bloomwire build keys --kind timed -o f", "--for");
    sh.fails(
        "bloomwire build keys --kind classic --for 1h -o f",
        "--kind timed or window",
    );
}

#[test]
fn a_clock_with_no_unit_answers_at_its_own_time_until_the_unit_is_stated() {
    let sh = Shell::new();
    let behind = ClockUnit::Seconds.now().unwrap() - 3 * 3600;
    save_timed(&sh, 3600, behind, ClockUnit::Own);
    assert_eq!(sh.count("f -e ada"), 1);
    sh.spares("f", "bloomwire add f -e bob", "--clock-unit");
    sh.spares("f", "bloomwire build -e bob --like f -o f", "--clock-unit");
    sh.spares(
        "f",
        "bloomwire add f -e bob --clock-unit ms",
        "no recent time",
    );
    sh.ok("bloomwire add f -e bob --clock-unit s; bloomwire add f -e cy");
    assert_eq!(sh.ok("bloomwire query f -e ada -e bob -e cy"), "bob\ncy\n");
    sh.spares(
        "f",
        "bloomwire add f -e bob --clock-unit ms",
        "counts s since 1970",
    );
    let facts = sh.json("bloomwire build -e dee --like f -o g; bloomwire info g --json");
    assert!(
        facts["clock_unit"] == "s" && facts["duration"] == 3600,
        "{facts}"
    );
    assert!(sh.ok("bloomwire info g").contains("1h"));
}

#[test]
fn a_programs_own_time_is_never_taken_for_the_wall_clocks() {
    let sh = Shell::new();
    // Nanoseconds since a start 20 minutes ago look like milliseconds since 1970.
    let (hour, time) = (HOUR * 1_000_000, 1_200_000_000_000);
    save_timed(&sh, hour, time, ClockUnit::Own);
    assert_eq!(sh.count("f -e ada"), 1);
    sh.ok(&format!("bloomwire add f -e bob --at {}", time + hour / 2));
    assert_eq!(sh.count("f -e ada -e bob"), 2);
    sh.ok(&format!("bloomwire add f -e cy --at {}", time + 3 * hour));
    assert_eq!(sh.ok("bloomwire query f -e ada -e bob -e cy"), "cy\n");
    sh.spares("f", &format!("bloomwire add f -e dee --at {time}"), "clock");
}

#[test]
fn info_gives_the_bits_a_key_beside_the_bound() {
    let sh = Shell::new();
    let facts = sh.json("bloomwire build others --kind classic -o f; bloomwire info f --json");
    for (field, expected) in [("bits_per_key", 9.59), ("bound_bits_per_key", 6.64)] {
        assert!(
            (facts[field].as_f64().unwrap() - expected).abs() < 0.15,
            "{facts}"
        );
    }
    let empty = sh.json("bloomwire build -n 9 -o g /dev/null; bloomwire info g --json");
    assert!(empty["bits_per_key"].is_null() && empty["bound_bits_per_key"].is_null());
}

#[test]
fn a_cuckoo_build_stores_each_key_once_and_add_stores_copies() {
    let sh = Shell::new();
    sh.write("repeats", "key-7\n".repeat(1_000_000));
    sh.ok("bloomwire build keys --kind cuckoo -p 1e-6 -o once
           bloomwire build repeats keys keys --kind cuckoo -p 1e-6 -o f
           sort -r keys keys | bloomwire build --like f -o like");
    sh.assert_same("f", "once");
    sh.assert_same("f", "like");
    sh.fails("bloomwire add f repeats", "f is unchanged");
    sh.fails("bloomwire add f others", "full");
    sh.fails(
        "bloomwire build others --like f -o f",
        "20,000 keys in a filter planned for 1,000",
    );
    sh.fails("bloomwire merge f f -o f", "cannot merge");
    sh.assert_same("f", "once");
    sh.ok("bloomwire remove f -e key-7 -e key-8 -e key-9; bloomwire add f -e key-8 -e key-8");
    sh.ok("bloomwire add f -e key-9 -e key-9; bloomwire remove f --each-line -e key-9 -e key-9");
    sh.ok("bloomwire remove f -e key-8");
    assert_eq!((sh.count("f keys"), sh.count("f -e key-8")), (998, 1));
}

#[test]
fn an_elastic_filter_grows_to_its_ceiling_and_merges_with_any_other() {
    let sh = Shell::new();
    sh.ok(
        "bloomwire build keys --kind elastic -o f; bloomwire add f others
           bloomwire build others keys keys --kind elastic -o whole",
    );
    sh.assert_same("f", "whole");
    sh.spares("f", "bloomwire remove f keys", "--removable");

    let facts = sh.json("bloomwire build keys --max-keys 2^14 -o low; bloomwire info low --json");
    assert!(
        facts["kind"] == "elastic" && facts["max_keys"] == 16_384,
        "{facts}"
    );
    assert!(
        facts["fingerprint_bits"] == 21 && facts["removable"] == false,
        "{facts}"
    );
    let shown = sh.ok("bloomwire info low");
    assert!(shown.contains("\nfingerprint bits 21\n"), "{shown}");
    assert!(shown.contains("kind             elastic\n"), "{shown}");
    sh.spares("low", "bloomwire add low others", "full");
    sh.spares(
        "low",
        "bloomwire build others --like low -o low",
        "planned for 16,384",
    );
    sh.fails(
        "bloomwire build keys --max-keys 9 --kind classic -o g",
        "for an elastic filter",
    );

    sh.ok(
        "head -n 5000 others > some; bloomwire build some --kind elastic -p 0.1% -o g
           bloomwire merge low g -o both; bloomwire merge whole g --intersect -o common",
    );
    assert_eq!(
        (sh.count("both keys some"), sh.count("common some")),
        (6000, 5000)
    );
    assert!(sh.count("both others") < 5200 && sh.count("common keys") < 20);
}
