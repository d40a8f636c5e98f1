//! The stored filters: each opens, answers and is built again to the byte. So is the patch's result.

use bloomwire::{Ability, Builder, Filter, HashFunction, Hasher, KeyType, Kind, Result, Sizing, Unicode};

include!("stored.rs");

const SECRET: [u8; 16] = *b"0123456789abcdef";

/// The key with this number. Its spellings are one key under the filter's rule.
fn key(hasher: &Hasher, number: u64, respelled: bool) -> Vec<u8> {
    match (hasher.key_type(), hasher.unicode()) {
        (KeyType::Int, _) => number.to_le_bytes().into(),
        (_, Some(Unicode::Nfc)) if respelled => format!("{number} Gro\u{308}ße \u{1106}\u{1175}\u{11ab}").into(),
        (_, Some(Unicode::Caseless)) if respelled => format!("{number} GRÖSSE 민").into(),
        _ => format!("{number} Größe 민").into(),
    }
}

/// A filter of the keys below `count`. Those from there to `excluded` are kept out or removed again.
fn build(sizing: Sizing, hasher: Hasher, count: u64, excluded: u64) -> Result<Filter> {
    let keys = |numbers: std::ops::Range<u64>| Vec::from_iter(numbers.map(|number| key(&hasher, number, false)));
    let geometry = sizing.plan()?;
    if geometry.kind() == Kind::Static {
        let mut builder = Builder::new(geometry.rate(), hasher)?;
        builder.insert_batch(&keys(0..count))?;
        builder.exclude_batch(&keys(count..excluded))?;
        return builder.build();
    }
    let mut filter = Filter::create(geometry, hasher)?;
    if geometry.kind().supports(Ability::Expire) {
        filter.start_clock(600, 1000)?;
        filter.insert_batch(&keys(0..count / 2))?;
        filter.advance(1600)?;
        return filter.insert_batch(&keys(count / 2..count)).map(|()| filter);
    }
    filter.insert_batch(&keys(0..count.max(excluded)))?;
    keys(count..excluded).iter().try_for_each(|key| filter.remove(key).map(drop))?;
    Ok(filter)
}

fn main() -> Result<()> {
    let sized = |kind| Sizing::new().kind(kind).keys(300).rate(0.01);
    let plain = Hasher::default();
    let hashers = [plain, Hasher::new(HashFunction::Xxh3), Hasher::new(HashFunction::Mix64).with_key_type(KeyType::Int)];
    let ruled = plain.with_secret(&SECRET)?.with_seed(7).with_unicode(Unicode::Caseless).with_prefix(12);
    let mut cases = vec![
        ("blocked-mix64".into(), sized(Kind::Blocked), hashers[2].with_seed(7), 300, 0),
        ("classic-mix64".into(), sized(Kind::Classic), hashers[2], 300, 0),
        ("nfc".into(), sized(Kind::Blocked), plain.with_unicode(Unicode::Nfc), 300, 0),
        ("caseless".into(), sized(Kind::Classic), hashers[1].with_unicode(Unicode::Caseless), 300, 0),
        ("static-secret-caseless-prefix".into(), sized(Kind::Static), ruled, 300, 0),
        ("static-empty".into(), sized(Kind::Static), plain, 0, 0),
        ("static-shards".into(), sized(Kind::Static).rate(0.1), plain, 3000, 0),
        ("static-exact".into(), sized(Kind::Static), plain, 300, 5000),
        ("cuckoo-removed".into(), sized(Kind::Cuckoo), plain, 200, 300),
        ("timed-4-generations".into(), sized(Kind::Timed).generations(4), plain, 300, 0),
    ];
    for kind in [Kind::Static, Kind::Cuckoo, Kind::Timed] {
        cases.extend(hashers.map(|hasher| (format!("{kind}-{}", hasher.hash()), sized(kind), hasher, 300, 0)));
    }
    for (name, sizing, hasher, count, excluded) in cases {
        let made = build(sizing, hasher, count, excluded)?.to_bytes()?;
        let file = stored(&format!("{name}.bloom"), &made);
        let filter = Filter::from_bytes(&file, hasher.has_secret().then_some(&SECRET))?;
        let found = |numbers: std::ops::Range<u64>| numbers.filter(|&number| filter.contains(key(&hasher, number, true))).count();
        assert!(made == file && filter.to_bytes()? == file && found(0..count) as u64 == count, "{name}");
        println!("{name}: {} of the excluded, {} of 2,000 others", found(count..excluded), found(10_000..12_000));
    }

    // Monday has the integers from 0 to 299, and Tuesday those from 5 to 304.
    let [monday, tuesday] = [("monday", 0), ("tuesday", 5)].map(|(day, first)| {
        let mut filter = Filter::from_keys(first..first + 300, 0.01).unwrap();
        filter.set_metadata(day.as_bytes()).unwrap();
        stored(&format!("{day}.bloom"), &filter.to_bytes().unwrap())
    });
    let patch = stored("tuesday.patch", &bloomwire::diff(&monday, &tuesday)?);
    assert_eq!(bloomwire::patch(&monday, &patch)?, tuesday);
    Ok(())
}
