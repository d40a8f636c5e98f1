//! Filters of domains and addresses, against a plain trie.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use bloomwire::hash::{SipHash13, Verbatim};
use bloomwire::kinds::Static;
use bloomwire::{
    Builder, Concurrent, Error, External, Filter, HashFunction, Hasher, KeyType, Kind, Sizing,
    Typed, plan,
};
use fastrand::Rng;

const KINDS: [Kind; 4] = [Kind::Static, Kind::Blocked, Kind::Classic, Kind::Elastic];

fn hasher(key_type: KeyType) -> Hasher {
    Hasher::default().with_key_type(key_type)
}

fn build(kind: Kind, hasher: Hasher, rate: f64, entries: &[impl AsRef<str>]) -> Filter {
    let entries: Vec<&str> = entries.iter().map(AsRef::as_ref).collect();
    if kind == Kind::Static {
        let mut builder = Builder::new(rate, hasher).unwrap();
        builder.insert_batch(&entries).unwrap();
        return builder.build().unwrap();
    }
    let count = entries.len().max(200) as u64;
    let sizing = Sizing::new().kind(kind).rate(rate);
    let sizing = match kind {
        Kind::Elastic => sizing.max_keys(count),
        _ => sizing.keys(count),
    };
    let mut filter = Filter::create(sizing.plan().unwrap(), hasher).unwrap();
    filter.insert_batch(&entries).unwrap();
    filter
}

/// A filter whose rate is so low that its answers are the list's.
fn exact(key_type: KeyType, entries: &[&str]) -> Filter {
    build(Kind::Classic, hasher(key_type), 1e-9, entries)
}

fn ask(filter: &Filter, key: impl AsRef<[u8]>) -> Result<bool, Error> {
    let mut answer = [false];
    filter.contains_batch(&[key.as_ref()], &mut answer)?;
    assert_eq!(filter.contains(key.as_ref()), answer[0]);
    Ok(answer[0])
}

/// Paths are a name's labels from the right, or an address's family and then its bits.
#[derive(Default)]
struct Trie {
    here: bool,
    below: bool,
    next: BTreeMap<u32, Trie>,
}

impl Trie {
    fn add(&mut self, path: &[u32], here: bool, below: bool) {
        let node = (path.iter()).fold(self, |node, &step| node.next.entry(step).or_default());
        node.here |= here;
        node.below |= below;
    }

    fn has(&self, path: &[u32]) -> bool {
        match path {
            [] => self.here,
            [step, rest @ ..] => self.below || self.next.get(step).is_some_and(|it| it.has(rest)),
        }
    }
}

#[derive(Default)]
struct List {
    lines: Vec<String>,
    blocked: Trie,
    allowed: Trie,
}

impl List {
    fn add(&mut self, line: String, is_exception: bool) -> &mut Trie {
        let mark = if is_exception { "@@" } else { "" };
        self.lines.push(format!("{mark}{line}"));
        match is_exception {
            true => &mut self.allowed,
            false => &mut self.blocked,
        }
    }

    /// Holds every reader of every kind to the trie.
    fn check(&self, key_type: KeyType, queries: &[(String, Vec<u32>)]) {
        const RATE: f64 = 0.01;
        let keys: Vec<_> = queries.iter().map(|query| query.0.as_str()).collect();
        for (kind, hash) in KINDS
            .into_iter()
            .zip([HashFunction::SipHash13, HashFunction::Xxh3].repeat(2))
        {
            let hasher = Hasher::new(hash).with_key_type(key_type);
            let file = build(kind, hasher, RATE, &self.lines).to_bytes().unwrap();
            let filter = Filter::view(&file, None).unwrap();
            let read = |offset: u64, buffer: &mut [u8]| {
                buffer.copy_from_slice(&file[offset as usize..][..buffer.len()]);
                Ok(())
            };
            let mut external = External::open(read, None).unwrap();
            let mut answers = vec![false; keys.len()];
            filter.contains_batch(&keys, &mut answers).unwrap();
            let (mut covered, mut excepted, mut strangers, mut passed) = (0, 0, 0, 0);
            for ((key, path), found) in queries.iter().zip(answers) {
                assert_eq!(
                    (filter.contains(key), external.contains(key)),
                    (found, Ok(found))
                );
                match (self.allowed.has(path), self.blocked.has(path)) {
                    (true, is_blocked) => {
                        assert!(!found, "{kind} {key}");
                        excepted += u32::from(is_blocked);
                    }
                    (false, true) => {
                        assert!(found, "{kind} {key}");
                        covered += 1;
                    }
                    (false, false) => {
                        (strangers, passed) = (strangers + 1, passed + u32::from(found))
                    }
                }
            }
            assert!(
                covered > 300 && excepted > 10 && strangers > 1500,
                "{covered} {excepted} {strangers}"
            );
            let expected = f64::from(strangers) * RATE;
            assert!(
                f64::from(passed) < expected + 4.0 * expected.sqrt(),
                "{kind} {passed}"
            );
            assert!(filter.estimated_rate() < 1.2 * RATE && !filter.is_overfull());
            assert_eq!(filter.geometry().rate(), RATE);
        }
    }
}

fn name(path: &[u32]) -> String {
    let label = |&label: &u32| format!("{}{label}", "x-".repeat(label as usize % 7));
    path.iter().rev().map(label).collect::<Vec<_>>().join(".")
}

/// The start of one of the paths, and then some steps of its own.
fn near(rng: &mut Rng, paths: &[Vec<u32>]) -> Vec<u32> {
    let mut path = rng.choice(paths).cloned().unwrap_or_default();
    path.truncate(rng.usize(0..12));
    while path.len() < 2 || path.len() < 10 && rng.bool() {
        path.push(rng.u32(..if path.len() < 2 { 1000 } else { 4 }));
    }
    path
}

#[test]
fn domains_agree_with_a_trie() {
    let (mut rng, mut list, mut paths) = (Rng::with_seed(1), List::default(), Vec::new());
    for _ in 0..1500 {
        let known = if rng.bool() { &paths[..] } else { &[] };
        let path = near(&mut rng, known);
        let (line, here, below) = match rng.u8(..3) {
            0 => (name(&path), true, false),
            1 => (format!("||{}^", name(&path)), true, true),
            _ => (format!("*.{}", name(&path)), false, true),
        };
        list.add(line, rng.u8(..10) == 0).add(&path, here, below);
        paths.push(path);
    }
    let query = |index: u32| {
        let mut path = near(&mut rng, &paths);
        path[1] += 1000 * u32::from(index.is_multiple_of(2)) * index;
        let text = name(&path);
        (
            if index.is_multiple_of(3) {
                text.to_uppercase() + "."
            } else {
                text
            },
            path,
        )
    };
    list.check(KeyType::Domain, &(0..6000).map(query).collect::<Vec<_>>());
}

fn address(bits: u128, width: u32) -> (IpAddr, Vec<u32>) {
    let steps = (0..width).map(|at| (bits >> (127 - at)) as u32 & 1);
    let address = match width {
        32 => Ipv4Addr::from_bits((bits >> 96) as u32).into(),
        _ => Ipv6Addr::from_bits(bits).into(),
    };
    (address, [width].into_iter().chain(steps).collect())
}

#[test]
fn addresses_agree_with_a_trie() {
    let (mut rng, mut list, mut known) = (Rng::with_seed(2), List::default(), Vec::new());
    let near = |rng: &mut Rng, known: &[(u128, u32)]| match rng.choice(known) {
        Some(&(bits, width)) if rng.bool() => {
            (bits ^ rng.u128(..) >> rng.u32(16..=width).min(127), width)
        }
        _ => (rng.u128(..), if rng.bool() { 32 } else { 128 }),
    };
    for _ in 0..1500 {
        let (bits, width) = near(&mut rng, &known);
        let ((address, path), length) = (address(bits, width), rng.u32(14..=width));
        let trie = list.add(format!("{address}/{length}"), rng.u8(..10) == 0);
        trie.add(&path[..=length as usize], true, true);
        known.push((bits, width));
    }
    let query = |index: u32| {
        let (bits, width) = near(&mut rng, &known);
        let (address, path) = address(bits, width);
        let mapped = if width == 32 && index.is_multiple_of(3) {
            "::FFFF:"
        } else {
            ""
        };
        (format!("{mapped}{address}"), path)
    };
    list.check(KeyType::Ip, &(0..6000).map(query).collect::<Vec<_>>());
}

#[test]
fn a_range_covers_its_addresses_and_no_others() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..40 {
        let first = rng.u32(..u32::MAX - 2000) | 1024;
        let last = first + rng.u32(..300);
        let range = format!(
            "{} - {}",
            Ipv4Addr::from_bits(first),
            Ipv4Addr::from_bits(last)
        );
        let filter = exact(KeyType::Ip, &[&range]);
        assert!(filter.contains(&range));
        for bits in first - 20..last + 20 {
            let found = filter.contains(Ipv4Addr::from_bits(bits));
            assert_eq!(found, (first..=last).contains(&bits));
        }
    }
    let everything = exact(KeyType::Ip, &["::-ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"]);
    assert_eq!(everything, exact(KeyType::Ip, &["0::/0"]));
    assert!(everything.contains("2001:db8::1") && !everything.contains("192.0.2.1"));
}

#[test]
fn an_address_is_one_key_in_any_spelling() {
    let filter = exact(
        KeyType::Ip,
        &["192.0.2.77/24", "2001:db8::/32", "49.0.0.0/8"],
    );
    let same = [
        "::ffff:192.0.2.0/120",
        "2001:0DB8::0/32",
        "49.0.0.0/255.0.0.0",
    ];
    assert_eq!(filter, exact(KeyType::Ip, &same));
    assert_eq!((filter.estimated_keys().round(), filter.probes()), (3.0, 2));
    let v6 = Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1);
    let mapped = Ipv4Addr::new(192, 0, 2, 1).to_ipv6_mapped();
    // These four bytes are 49.58.58.49.
    let keys: [&[u8]; 7] = [
        b"::ffff:c000:201",
        b"[2001:db8::1]",
        b"2001:db8::1%eth0",
        &[192, 0, 2, 1],
        &v6.octets(),
        &mapped.octets(),
        b"1::1",
    ];
    keys.iter()
        .for_each(|key| assert_eq!(ask(&filter, key), Ok(true)));
    assert!(filter.contains(v6) && filter.contains(mapped) && filter.contains(IpAddr::V6(v6)));
    assert!(!filter.contains(Ipv4Addr::new(192, 0, 3, 1)));
    for bad in [
        "",
        "192.0.2",
        "192.0.2.01",
        "192.0.2.1/33",
        "192.0.2.1:80",
        "www.example.com.",
        "10.0.0.9-10.0.0.1",
        "10.0.0.1-ffff::",
    ] {
        assert_eq!(
            ask(&filter, bad),
            Err(Error::Spelling(KeyType::Ip)),
            "{bad}"
        );
        assert!(filter.contains(bad));
    }
    assert!(filter.contains(0xc000_0301_u32));
    assert!(exact(KeyType::Ip, &[]).insert(7).is_err());

    let mut filter = exact(KeyType::Ip, &[]);
    assert_eq!(filter.insert(*b"@@\x01\x02"), Ok(true));
    assert_eq!(filter.insert("64.64.1.2"), Ok(false));
}

#[test]
fn a_name_is_one_key_in_any_spelling() {
    let filter = exact(
        KeyType::Domain,
        &[
            "||Bücher.Example.^",
            "faß.example",
            "@@||ok.bücher.example^",
        ],
    );
    let same = [
        "@@||ok.xn--bcher-kva.example^",
        "||xn--bcher-kva.example^",
        "xn--fa-hia.example",
    ];
    assert_eq!(filter, exact(KeyType::Domain, &same));
    let keys: [&[u8]; 5] = [
        "www.BÜCHER。example".as_bytes(),
        "bu\u{308}cher.example".as_bytes(),
        b"XN--BCHER-KVA.example.",
        b"\x03WWW\x0dxn--bcher-kva\x07example\0",
        b"\x04a.ok\x0dxn--bcher-kva\x07example\0",
    ];
    keys.iter()
        .for_each(|key| assert_eq!(ask(&filter, key), Ok(true)));
    let others: [&[u8]; 5] = [
        b"fass.example",
        b"example",
        b".",
        b"\0",
        b"\x02ok\x0dxn--bcher-kva\x07example\0",
    ];
    others
        .iter()
        .for_each(|key| assert_eq!(ask(&filter, key), Ok(false)));
    let long = "a.".repeat(127) + "a";
    let bad = [
        "",
        "a..example",
        ".example",
        "a b.example",
        "https://a.example/",
        "a.example:443",
        "||.^",
        "a.very-long-label-to-fill-a-vector..example",
        "\x05abc\0",
        "\x01a\0\x01b\0",
        &long,
    ];
    for bad in bad {
        assert_eq!(
            ask(&filter, bad),
            Err(Error::Spelling(KeyType::Domain)),
            "{bad}"
        );
        assert!(filter.contains(bad));
    }
    assert_eq!(ask(&filter, &long[2..]), Ok(false));
}

#[test]
fn an_entry_is_found_if_one_entry_includes_it() {
    let filter = exact(
        KeyType::Domain,
        &["||a.example^", "*.b.example", "c.example"],
    );
    let asked = [
        "*.a.example",
        "||x.b.example^",
        "*.b.example",
        "||b.example^",
        "||c.example^",
        "*.example",
    ];
    assert_eq!(
        asked.map(|key| filter.contains(key)),
        [true, true, true, false, false, false]
    );
}

#[test]
fn a_very_deep_entry_is_widened_and_such_an_exception_refused() {
    let deep = "a.".repeat(40) + "example";
    let mut filter = exact(KeyType::Domain, &[&format!("||{deep}^")]);
    assert!(filter.contains(&deep) && filter.contains(format!("x.{deep}")));
    assert!(!filter.contains(&deep[2 * 9..]));
    assert_eq!(
        filter.insert(format!("@@||{deep}^")),
        Err(Error::TooManyExceptions)
    );
}

#[test]
fn exceptions_past_the_limit_are_refused_and_hide_nothing() {
    let mut filter = exact(KeyType::Domain, &["||example^"]);
    let name = |index: usize| format!("{}.{index}.example", "x".repeat(index % 200 + 1));
    let taken = (0..).take_while(|&index| filter.insert(format!("@@{}", name(index))).is_ok());
    let taken = taken.count();
    assert_eq!(
        filter.insert(format!("@@{}", name(taken))),
        Err(Error::TooManyExceptions)
    );
    assert!((0..taken + 300).all(|index| filter.contains(name(index)) == (index >= taken)));
}

#[test]
fn excluded_keys_are_absent_for_certain() {
    let mut builder = Builder::new(0.3, hasher(KeyType::Domain)).unwrap();
    let good = |index| format!("www.{index}.good.example");
    (0..2000).for_each(|index| builder.exclude(good(index)).unwrap());
    for index in 0..200 {
        let entries = [
            format!("||{index}.ads.example^"),
            format!("www.{index}.bad.example"),
        ];
        builder.insert_batch(&entries).unwrap();
    }
    builder.insert("@@ok.7.ads.example").unwrap();
    builder.exclude("ok.7.ads.example").unwrap();
    let filter = builder.build().unwrap();
    assert!((0..2000).all(|index| !filter.contains(good(index))));
    assert!((0..200).all(|index| filter.contains(format!("x.{index}.ads.example"))));
    assert_eq!(
        builder.exclude("||good.example^"),
        Err(Error::WideExclusion)
    );
    builder.exclude("www.7.ads.example").unwrap();
    assert_eq!(builder.build(), Err(Error::Conflict));
}

#[test]
fn the_table_outlasts_metadata_unions_and_folds() {
    for kind in &KINDS[1..] {
        let made = |entries: &[&str]| build(*kind, hasher(KeyType::Domain), 1e-4, entries);
        let mut filter = made(&["a.example", "@@ok.b.example"]);
        filter.set_metadata(b"v7").unwrap();
        assert_eq!(
            filter.union(&made(&["||b.example^"])),
            Err(Error::OtherExceptions)
        );
        filter
            .union(&made(&["||b.example^", "@@ok.b.example"]))
            .unwrap();
        filter
            .try_extend((0..40).map(|index| format!("*.{index}.c.example")))
            .unwrap();
        filter.fold(1e-3).unwrap();
        let file = filter.to_bytes().unwrap();
        let mut filter = Filter::from_bytes(&file, None).unwrap();
        assert_eq!((filter.metadata(), filter.probes()), (&b"v7"[..], 3));
        assert!(filter.geometry().rate() == 1e-3 && filter.estimated_rate() <= 1e-3);
        let asked = ["a.example", "x.b.example", "x.39.c.example", "ok.b.example"];
        assert_eq!(
            asked.map(|key| filter.contains(key)),
            [true, true, true, false]
        );

        let read = |offset: u64, buffer: &mut [u8]| {
            buffer.copy_from_slice(&file[offset as usize..][..buffer.len()]);
            Ok(())
        };
        let mut own = [0; 3];
        assert_eq!(
            External::open(read, None).unwrap().read_metadata(&mut own),
            Ok(2)
        );
        assert_eq!(&own, b"v7\0");

        filter.clear();
        assert_eq!(filter.insert("ok.b.example"), Ok(true));
        assert!(filter.contains("ok.b.example") && filter.metadata() == b"v7");
    }
}

#[test]
fn what_cannot_try_every_level_is_refused() {
    let (domains, refused) = (hasher(KeyType::Domain), Some(Error::BlocklistUnsupported));
    let geometry = plan(Kind::Blocked, 100, 0.01).unwrap();
    assert_eq!(domains.digest("a.example"), Err(Error::NoDigest));
    assert_eq!(
        domains.digest_parts(["a".repeat(200)]),
        Err(Error::NoDigest)
    );
    assert_eq!(
        domains.digest_batch(&["a"; 40], &mut [Default::default(); 40]),
        Err(Error::NoDigest)
    );
    assert_eq!(Concurrent::create(geometry, domains).err(), refused);
    assert_eq!(
        Filter::init(geometry, domains, &mut [0; 4096]).err(),
        refused
    );
    assert_eq!(
        Filter::create(plan(Kind::Cuckoo, 100, 0.01).unwrap(), domains).err(),
        refused
    );
    for other in [
        domains.with_prefix(4),
        domains.with_verbatim(true),
        domains.with_ignore_case(true),
    ] {
        assert_eq!(Filter::create(geometry, other).err(), refused);
    }
    let mut filter = exact(KeyType::Domain, &["||a.example^"]);
    assert_eq!(filter.intersect(&filter.clone()).err(), refused);
    assert_eq!(filter.bare().err(), refused);

    let mut file = filter.to_bytes().unwrap();
    let mut lent = Filter::resume(&mut file, None).unwrap();
    assert_eq!(lent.insert("||b.example^"), Ok(true));
    assert_eq!(lent.insert("*.c.example").err(), refused);

    let file = build(Kind::Static, domains, 0.01, &["a.example"])
        .to_bytes()
        .unwrap();
    assert!(Typed::<Static, Verbatim<SipHash13>>::view(&file, None).is_err());
}

/// Dots are looked for eight bytes at a time.
#[test]
fn a_label_of_any_length_is_one_label() {
    for len in 1..=40 {
        let label = "x".repeat(len);
        let rule = format!("||{label}.{label}^");
        let filter = build(Kind::Static, hasher(KeyType::Domain), 1e-9, &[rule]);
        assert!(filter.contains(format!("{label}.{label}.{label}")), "{len}");
        assert!(!filter.contains(format!("y{label}.{label}")), "{len}");
    }
}

#[test]
fn an_integer_is_no_name_or_address() {
    for (key_type, entry) in [(KeyType::Domain, "a.example"), (KeyType::Ip, "192.0.2.1")] {
        let mut filter = build(Kind::Blocked, hasher(key_type), 1e-6, &[entry]);
        assert_eq!(filter.insert(u128::MAX), Err(Error::Spelling(key_type)));
        assert!(filter.contains(u128::MAX));
    }
}

#[test]
fn an_amendment_cannot_add_to_a_query_s_probes() {
    let old = build(Kind::Static, hasher(KeyType::Ip), 0.01, &["192.0.2.0/24"]);
    let amended = |entries: &[&str]| {
        let mut builder = Builder::amending(&old)?;
        builder.insert_batch(entries)?;
        builder.build()
    };
    let new = amended(&["192.0.2.0/24", "198.51.100.0/24"]).unwrap();
    assert!(new.contains("198.51.100.7"));
    let wider = amended(&["192.0.2.0/24", "10.0.0.0/8"]);
    assert_eq!(wider.unwrap_err(), Error::MoreLevels);
}
