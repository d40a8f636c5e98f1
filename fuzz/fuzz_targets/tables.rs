//! Bytes read as a table, a manifest and a write-ahead log of RocksDB or LevelDB.

#![no_main]

use std::fs;

use bloomwire_foreign::{Database, Table};
use bloomwire_fuzz::within;

const KEYS: [&[u8]; 5] = [b"", b"key-0", b"key-1234", b"key-5\x85", &[0xff; 300]];
const LEVELDB_FOOTER_BYTES: usize = 48;
const ROCKSDB_FOOTER_BYTES: usize = 53;
/// What each table that a manifest names is: one that may hold any key.
const PLAIN_TABLE: [u8; 8] = 0x8242_2296_63bf_9564_u64.to_le_bytes();

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A table's index may expand 256 times, and its entries are then kept.
    within(2048 * bytes.len() + (1 << 20), || {
        if Table::is_table(bytes) {
            table(bytes);
            table(&without_checks(bytes.to_vec()));
        } else {
            folder(bytes);
            folder(&with_sound_records(bytes.to_vec()));
        }
    });
});

fn table(bytes: &[u8]) {
    let Ok(table) = Table::open(bytes) else {
        return;
    };
    for key in KEYS {
        assert!(table.contains(key) || table.unfiltered().is_none());
    }
    // Some rates are slowly sampled.
    if crc32c::crc32c(bytes).is_multiple_of(64) {
        let bits = table.info().bits;
        assert_eq!(bits.is_none(), table.unfiltered().is_some());
        assert!(bits.is_none_or(|bits| (0.0..=1.0).contains(&bits.estimated_rate)));
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let rotated = crc32c::crc32c(bytes).rotate_right(15);
    rotated.wrapping_add(0xa282_ead8).to_le_bytes()
}

/// RocksDB's footer can turn checksums off. LevelDB's cannot, so those of its indexes are repaired.
fn without_checks(mut table: Vec<u8>) -> Vec<u8> {
    let is_leveldb = table.ends_with(&[0xdb]);
    let footer_bytes = if is_leveldb {
        LEVELDB_FOOTER_BYTES
    } else {
        ROCKSDB_FOOTER_BYTES
    };
    let Some(footer) = table.len().checked_sub(footer_bytes) else {
        return table;
    };
    if !is_leveldb {
        table[footer] = 0;
        return table;
    }
    let handles = table[footer..].to_vec();
    let mut handles = &handles[..];
    let mut number =
        || leb128::read::unsigned(&mut handles).map_or(0, |number| number as u32 as usize);
    for (offset, size) in [(number(), number()), (number(), number())] {
        if let Some(block) = table.get_mut(offset..offset + size + 5) {
            let (covered, stored) = block.split_at_mut(size + 1);
            stored.copy_from_slice(&checksum(covered));
        }
    }
    table
}

fn with_sound_records(mut log: Vec<u8>) -> Vec<u8> {
    let mut rest = &mut log[..];
    while let Some(&[.., low, high, kind]) = rest.first_chunk::<7>() {
        let header = if matches!(kind, 5..=8 | 11 | 131) {
            11
        } else {
            7
        };
        let Some(record) =
            rest.split_off_mut(..header + usize::from(u16::from_le_bytes([low, high])))
        else {
            break;
        };
        let sum = checksum(&record[6..]);
        record[..4].copy_from_slice(&sum);
    }
    log
}

fn folder(bytes: &[u8]) {
    thread_local! {
        static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap();
    }
    FOLDER.with(|folder| {
        let write = |name, bytes| fs::write(folder.path().join(name), bytes).unwrap();
        write("CURRENT", &b"MANIFEST-1\n"[..]);
        write("2.log", bytes);
        // The second manifest is sound, and names no table.
        let empty = with_sound_records(vec![0, 0, 0, 0, 0, 0, 1]);
        for manifest in [bytes, &empty] {
            write("MANIFEST-1", manifest);
            let Ok(database) = Database::open(folder, |_| Ok(PLAIN_TABLE)) else {
                assert!(manifest != empty);
                continue;
            };
            let log = &database.files()[0];
            assert!(log.logged_keys().is_some() || KEYS.iter().all(|key| log.contains(key)));
            for file in database.files() {
                std::hint::black_box(KEYS.map(|key| file.contains(key)));
            }
        }
    });
}
