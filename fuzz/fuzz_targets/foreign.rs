//! Bytes read as each of the six foreign formats, and as replies for `BF.LOADCHUNK`.

#![no_main]

use bloomwire_foreign::{Filter, Format, KeyType, Table, redis};
use bloomwire_fuzz::within;

/// The most that a Redis filter is let take. A server has `maxmemory` for this.
const ROOM: u64 = 64 << 10;
const KEYS: [&[u8]; 4] = [b"", b"key", b"\xff\x80\0\x01\xfe", &[0xe9; 300]];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Those have a target of their own.
    if Table::is_table(bytes) {
        return;
    }
    within(64 * bytes.len() + (16 << 10), || {
        for format in [
            Format::Parquet,
            Format::Guava,
            Format::Spark,
            Format::Redis,
            Format::RocksDb,
            Format::LevelDb,
        ] {
            read(format, bytes);
        }
        spell(&bytes[..bytes.len().min(48)]);
    });
    within(64 * bytes.len() + 16 * ROOM as usize, || load_chunks(bytes));
});

fn read(format: Format, bytes: &[u8]) {
    let Ok(mut filter) = Filter::from_bytes(format, bytes) else {
        return;
    };
    // The rate of most formats is slowly sampled.
    if format == Format::Parquet || crc32c::crc32c(bytes).is_multiple_of(256) {
        let info = filter.info();
        assert!((0.0..=1.0).contains(&info.estimated_rate), "{info:?}");
        assert!(info.estimated_keys >= 0.0, "{info:?}");
    }
    // A Redis filter may grow by any factor, so `load_chunks` inserts under a limit.
    let held = KEYS
        .map(|key| filter.contains(key) || (format != Format::Redis && filter.insert(key).is_ok()));
    let written = filter.to_bytes();
    let reread = match Filter::from_bytes(format, &written) {
        // Bytes one bit short of being text can be made text, which is refused as a likely mistake.
        Err(error) if error.to_string().ends_with("not a leveldb filter") => return,
        reread => reread.unwrap(),
    };
    assert!(reread.to_bytes() == written);
    for (key, held) in KEYS.iter().zip(held) {
        assert!(reread.contains(key) || !held, "{format} lost {key:?}");
    }
}

fn spell(text: &[u8]) {
    use KeyType::{Hex, Int, Int32, Text, Utf16};
    for key_type in [Text, Hex, Int, Int32, Utf16] {
        for format in [Format::Guava, Format::Spark, Format::Redis] {
            let _ = key_type.encode(format, text, &mut Vec::new());
        }
    }
}

/// Takes an iterator, a length and that many bytes, or as many as there are.
fn reply<'a>(dump: &mut &'a [u8]) -> Option<(i64, &'a [u8])> {
    let (iterator, rest) = dump.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let data;
    (data, *dump) = rest.split_at(rest.len().min(usize::from_le_bytes(*length)));
    Some((i64::from_le_bytes(*iterator), data))
}

/// Chunks come in any order, and one that is refused must change nothing.
fn load_chunks(mut dump: &[u8]) -> Option<()> {
    let layout = redis::Layout::from_header(reply(&mut dump)?.1).ok()?;
    let mut room = ROOM.checked_sub(layout.size())?;
    let mut filter = redis::Filter::new(layout).unwrap();
    for (iterator, data) in std::iter::from_fn(|| reply(&mut dump)).take(16) {
        let before = filter.clone();
        filter.chunk(iterator);
        assert!(filter.load_chunk(iterator, data).is_ok() || filter == before);
    }
    let mut may_grow = |bytes| room.checked_sub(bytes).map(|rest| room = rest).is_some();
    let held: Vec<u8> = (0..24)
        .filter(|&key| filter.insert_within(&[key], &mut may_grow).is_ok())
        .collect();

    let layout = redis::Layout::from_header(&filter.layout().to_header()).unwrap();
    let mut copy = redis::Filter::new(layout).unwrap();
    for (iterator, data) in filter.chunks() {
        copy.load_chunk(iterator, data).unwrap();
    }
    assert!(copy == filter && held.iter().all(|&key| copy.contains(&[key])));
    Some(())
}
