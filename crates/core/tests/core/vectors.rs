//! The golden vectors, which the independent reference wrote, on every kernel.

use bloomwire::{Error, Filter, Geometry, HashFunction, Hasher, Kernel, KeyType, Kind, Unicode};
use serde_json::Value;

fn vectors(section: &str) -> Vec<Value> {
    let all: Value =
        serde_json::from_str(include_str!("../../../../tests/vectors/filters.json")).unwrap();
    let section = all[section].as_array().unwrap().clone();
    assert!(!section.is_empty());
    section
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap()).unwrap()
}

fn number<T: TryFrom<u64, Error: std::fmt::Debug>>(value: &Value) -> T {
    value
        .as_u64()
        .unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
        .try_into()
        .unwrap()
}

/// A step's result, with an error as its name in C.
fn expected(step: &Value) -> Result<bool, &str> {
    let status = || step["status"].as_str().unwrap();
    step["result"].as_bool().ok_or_else(status)
}

fn named<T>(outcome: Result<T, Error>) -> Result<T, &'static str> {
    outcome.map_err(|error| {
        bloomwire::advanced::describe(error.code())
            .unwrap()
            .0
            .to_str()
            .unwrap()
    })
}

/// Evaluates `$body` with the step's key, as an integer or as bytes.
macro_rules! with_key {
    ($step:expr, |$key:ident| $body:expr) => {
        if let Some(int) = $step["int"].as_str() {
            let $key = int.parse::<i128>().unwrap() as u64;
            $body
        } else {
            let $key = bytes(&$step["bytes"]);
            $body
        }
    };
}

fn secret(vector: &Value) -> Option<[u8; 16]> {
    let secret = &vector["hasher"]["secret"];
    secret
        .is_string()
        .then(|| bytes(secret).try_into().unwrap())
}

fn create(vector: &Value) -> Filter {
    let g = &vector["geometry"];
    let kind = *Kind::ALL
        .iter()
        .find(|kind| g["kind"] == kind.name())
        .unwrap();
    let geometry = Geometry::new(
        kind,
        number(&g["cells"]),
        number(&g["hashes"]),
        number(&g["generations"]),
        number(&g["capacity"]),
        g["rate"].as_f64().unwrap(),
    );
    let mut filter = Filter::create(geometry.unwrap(), hasher(vector)).unwrap();
    filter.set_metadata(&bytes(&vector["metadata"])).unwrap();
    filter
}

fn hasher(vector: &Value) -> Hasher {
    let h = &vector["hasher"];
    let hasher = Hasher::new(
        *HashFunction::ALL
            .iter()
            .find(|hash| h["hash"] == hash.name())
            .unwrap(),
    )
    .with_seed(number(&h["seed"]))
    .with_ignore_case(h["ignore_case"] == true)
    .with_verbatim(h["verbatim"] == true)
    .with_prefix(number(&h["prefix"]))
    .with_key_length(number(&h["key_length"]))
    .with_key_type(
        *KeyType::ALL
            .iter()
            .find(|key_type| h["key_type"] == key_type.name())
            .unwrap(),
    );
    let rule = Unicode::ALL.iter().find(|rule| h["unicode"] == rule.name());
    let hasher = rule.map_or(hasher, |&rule| hasher.with_unicode(rule));
    secret(vector).map_or(hasher, |secret| hasher.with_secret(&secret).unwrap())
}

#[test]
fn every_kernel_builds_and_answers_as_the_reference_does() {
    for vector in vectors("filters") {
        for kernel in Kernel::available() {
            let name = format!("{} on {}", vector["name"], kernel.name());
            let mut filter = create(&vector);
            filter.set_kernel(kernel);
            for step in vector["operations"].as_array().unwrap() {
                match step["op"].as_str().unwrap() {
                    "start_clock" => filter
                        .start_clock(number(&step["duration"]), number(&step["now"]))
                        .unwrap(),
                    "advance" => assert_eq!(
                        named(filter.advance(number(&step["now"]))),
                        expected(step),
                        "{name}"
                    ),
                    "insert" => assert_eq!(
                        named(with_key!(step, |key| filter.insert(key))),
                        expected(step),
                        "{name}"
                    ),
                    "remove" => assert_eq!(
                        named(with_key!(step, |key| filter.remove(key))),
                        expected(step),
                        "{name}"
                    ),
                    _ => filter.turn().unwrap(),
                }
            }
            let file = bytes(&vector["file"]);
            assert_eq!(filter.to_bytes().unwrap(), file, "{name}");

            let mut view = Filter::view(&file, secret(&vector).as_ref()).unwrap();
            view.set_kernel(kernel);
            assert_eq!(view, filter, "{name}");
            for probe in vector["probes"].as_array().unwrap() {
                assert_eq!(
                    with_key!(probe, |key| view.contains(key)),
                    expected(probe).unwrap_or(true),
                    "{name}"
                );
                let digest = named(with_key!(probe, |key| view.hasher().digest(key)))
                    .map(|digest| u64::from_le_bytes(digest.to_bytes()));
                assert_eq!(
                    digest,
                    expected(probe).map(|_| number(&probe["digest"])),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn filters_combine_and_fold_as_the_reference_does() {
    for vector in vectors("combinations") {
        let open = |field: &str| Filter::from_bytes(&bytes(&vector[field]), None).unwrap();
        let (mut union, mut intersection, mut folded) =
            (open("first"), open("first"), open("first"));
        union.union(&open("second")).unwrap();
        assert_eq!(union, open("union"));
        intersection.intersect(&open("second")).unwrap();
        assert_eq!(intersection, open("intersection"));

        let payload = bytes(&vector["folded_payload"]);
        folded.fold_to(payload.len() as u64).unwrap();
        assert_eq!(
            folded.geometry().cells(),
            number::<u64>(&vector["folded_cells"])
        );
        assert_eq!(folded.payload(), payload);
    }
}

#[test]
fn a_clock_takes_its_unit_as_in_the_reference() {
    for vector in vectors("clocks") {
        let mut filter = Filter::from_bytes(&bytes(&vector["before"]), None).unwrap();
        let unit = bloomwire::ClockUnit::ALL[number::<usize>(&vector["unit"])];
        filter.set_clock_unit(unit).unwrap();
        assert_eq!(filter.to_bytes().unwrap(), bytes(&vector["after"]));
        assert!(filter.contains("key"));
    }
}

#[test]
fn blocklists_are_built_and_answer_as_in_the_reference() {
    for vector in vectors("blocklists") {
        let (name, steps) = (&vector["name"], vector["operations"].as_array().unwrap());
        let keys = |op| steps.iter().filter(move |step| step["op"] == op);
        let keys = |op| Vec::from_iter(keys(op).map(|step| bytes(&step["bytes"])));
        let mut filter = if vector["geometry"]["kind"] == "static" {
            let rate = vector["geometry"]["rate"].as_f64().unwrap();
            let mut builder = bloomwire::Builder::new(rate, hasher(&vector)).unwrap();
            builder.insert_batch(&keys("insert")).unwrap();
            builder.exclude_batch(&keys("exclude")).unwrap();
            builder.build().unwrap()
        } else {
            let mut filter = create(&vector);
            filter.insert_batch(&keys("insert")).unwrap();
            filter
        };
        filter.set_metadata(&bytes(&vector["metadata"])).unwrap();
        assert_eq!(filter.to_bytes().unwrap(), bytes(&vector["file"]), "{name}");
        for probe in vector["probes"].as_array().unwrap() {
            let mut found = [false];
            let outcome = filter.contains_batch(&[bytes(&probe["bytes"])], &mut found);
            assert_eq!(
                named(outcome).map(|()| found[0]),
                expected(probe),
                "{name} {probe}"
            );
        }
    }
}

#[test]
fn tuples_have_the_digests_of_the_reference() {
    for vector in vectors("tuples") {
        let (hasher, parts) = (hasher(&vector), vector["parts"].as_array().unwrap());
        let digests = (parts.iter()).map(|part| with_key!(part, |key| hasher.digest(key).unwrap()));
        let digest = digests.reduce(|earlier, last| hasher.join(earlier, last));
        let digest = u64::from_le_bytes(digest.unwrap().to_bytes());
        assert_eq!(
            digest,
            number::<u64>(&vector["digest"]),
            "{}",
            vector["name"]
        );
    }
}
