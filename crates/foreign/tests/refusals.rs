//! Damaged and unsupported input gives an error that names the cause.

mod common;

use bloomwire_foreign::{Filter, Format};
use common::{cases, read, refusal};

#[test]
fn every_truncation_and_extension_is_refused() {
    // A LevelDB filter has no length to check.
    for case in cases().iter().filter(|case| case.format != Format::LevelDb) {
        let mut bytes = read(&case.file);
        for length in 0..bytes.len() {
            assert!(
                Filter::from_bytes(case.format, &bytes[..length]).is_err(),
                "{} cut to {length}",
                case.file
            );
        }
        bytes.push(1);
        assert!(
            Filter::from_bytes(case.format, &bytes).is_err(),
            "{}",
            case.file
        );
    }
}

#[test]
fn another_systems_file_is_refused() {
    let system = |format: Format| format.name().split('-').next().unwrap();
    for case in cases() {
        let others = Format::ALL
            .iter()
            .filter(|&&format| system(format) != system(case.format));
        for &format in others {
            assert!(
                Filter::from_bytes(format, &read(&case.file)).is_err(),
                "{} as {format}",
                case.file
            );
        }
    }
}

#[test]
fn a_mistaken_file_is_named() {
    let native = [b"BLMW".as_slice(), &[0; 67], &[6]].concat();
    for &format in Format::ALL {
        let list = "ada@example.org\r\nzoë@example.org\r\n";
        assert!(refusal(format, list.as_bytes()).starts_with("this is text"));
        assert!(refusal(format, &native).starts_with("this is a Bloomwire filter"));
    }
    assert_eq!(
        refusal(Format::Guava, &read("spark/ascii-v2.bin")),
        "this is a spark filter, not a guava filter"
    );
}

#[test]
fn a_filter_that_survives_damage_to_its_header_still_works() {
    for case in cases() {
        let clean = read(&case.file);
        let headers = (0..clean.len()).filter(|&i| i < 90 || i + 6 > clean.len());
        for (index, byte) in headers.flat_map(|i| [0, 1, 0x7f, 0x80, 0xff].map(|byte| (i, byte))) {
            let mut bytes = clean.clone();
            bytes[index] = byte;
            if let Ok(mut filter) = Filter::from_bytes(case.format, &bytes) {
                assert!(filter.to_bytes() == bytes, "{} at {index}", case.file);
                assert!(filter.insert(b"new").is_err() || filter.contains(b"new"));
            }
        }
    }
}

#[test]
fn damage_to_an_sst_file_is_refused_or_spares_the_filter() {
    let (clean, filter) = (
        read("rocksdb/ascii-small.sst"),
        read("rocksdb/ascii-small.filter"),
    );
    for (index, mask) in (0..clean.len()).flat_map(|i| [(i, 1), (i, 0x80)]) {
        let mut table = clean.clone();
        table[index] ^= mask;
        if let Ok(found) = Filter::from_bytes(Format::RocksDb, &table) {
            assert!(found.to_bytes() == filter, "byte {index}");
        }
    }
}

#[test]
fn the_cause_is_named() {
    let guava = (Format::Guava, "guava/ascii-s1.bin");
    let spark = (Format::Spark, "spark/ascii-v2.bin");
    let parquet = (Format::Parquet, "parquet/ascii.sbbf");
    let redis = (Format::Redis, "redis/scaling.scandump");
    let rocksdb = (Format::RocksDb, "rocksdb/ascii-10.filter");
    let leveldb = (Format::LevelDb, "leveldb/ascii-10.filter");
    let patches: &[(_, usize, &[u8], &str)] = &[
        (guava, 0, &[2], "Guava strategy 2 is not supported"),
        (guava, 1, &[0], "0 hashes"),
        (
            guava,
            2,
            &[0x7f, 0xff, 0xff, 0xff],
            "claims 2147483647 words",
        ),
        (spark, 3, &[3], "Spark filter version 3 is not supported"),
        (spark, 4, &[0x7f], "hashes for 9600 bits"),
        (spark, 12, &[0xff], "claims -16777066 words"),
        (parquet, 4, &[0x2c], "an algorithm other than BLOCK"),
        (parquet, 8, &[0x2c], "a hash other than XXHASH"),
        (parquet, 12, &[0x2c], "compression"),
        (parquet, 0, b"PAR1", "name a column"),
        (redis, 28, &[1], "legacy 32-bit hash"),
        (redis, 28, &[4], "legacy power-of-two sizing"),
        (redis, 88, &[14], "legacy power-of-two layer"),
        (redis, 16, &[0], "items"),
        (redis, 76, &[9], "number of hashes disagree"),
        (redis, 89, &[0], "missing or out of order"),
        (rocksdb, 1280, &[0xfe, 0, 1], "cannot have 1 blocks"),
        (rocksdb, 1280, &[6, 21, 0, 0, 0], "neither a RocksDB filter"),
        (rocksdb, 1281, &[1], "reserved encoding"),
        (rocksdb, 1282, &[31], "reserved encoding"),
        (leveldb, 1250, &[31], "reserved encoding 31"),
        (leveldb, 1250, &[0], "0 hashes"),
        (
            leveldb,
            1243,
            &0xdb47_7524_8b80_fb57_u64.to_le_bytes(),
            "a whole LevelDB table",
        ),
    ];
    for &((format, file), at, patch, cause) in patches {
        let mut bytes = read(file);
        bytes[at..at + patch.len()].copy_from_slice(patch);
        let message = refusal(format, &bytes);
        assert!(message.contains(cause), "{file} at {at}: {message}");
    }
}

#[test]
fn an_empty_file_is_not_an_empty_set() {
    for &format in Format::ALL {
        assert!(refusal(format, &[]).starts_with("malformed"), "{format}");
    }
}

#[test]
fn a_redis_header_that_claims_terabytes_is_refused_before_allocating() {
    let mut dump = read("redis/scaling.scandump");
    dump[36..44].copy_from_slice(&(1_u64 << 44).to_le_bytes());
    dump[44..52].copy_from_slice(&(1_u64 << 47).to_le_bytes());
    assert!(refusal(Format::Redis, &dump).contains("claims 17592186044416 bytes"));
}
