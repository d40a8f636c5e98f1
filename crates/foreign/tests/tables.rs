//! Whole tables and folders, against what the engines wrote and answered. `cargo xtask tables` has
//! many more settings.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bloomwire_foreign::{Database, Error, Filter, Format, Size, Table};
use common::path;

fn folders() -> Vec<PathBuf> {
    let entries = fs::read_dir(path("databases")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_dir()).collect()
}

fn probes(list: &str, folder: &Path) -> Vec<Vec<u8>> {
    let count = if folder.ends_with("ribbon") {
        1500
    } else {
        600
    };
    let text = fs::read_to_string(path(&format!("databases/{list}-{count}.hex"))).unwrap();
    text.lines()
        .map(|line| hex::decode(line).unwrap())
        .collect()
}

fn open(folder: &Path) -> Result<Database<Vec<u8>>, Error> {
    Database::open(folder, |path| fs::read(path))
}

fn holders<'a>(database: &'a Database<Vec<u8>>, key: &[u8]) -> Vec<&'a str> {
    let files = database.files().iter().filter(|file| file.contains(key));
    let mut names: Vec<_> = files.map(|file| file.name()).collect();
    names.sort();
    names
}

fn copy(name: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(path("databases").join(name)).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    folder
}

fn file_in(folder: &Path, part: &str) -> PathBuf {
    let mut paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .find(|path| path.file_name().unwrap().to_str().unwrap().contains(part))
        .unwrap()
}

fn only_table(name: &str) -> Vec<u8> {
    let folder = path("databases").join(name);
    fs::read(folder.join(open(&folder).unwrap().files()[0].name())).unwrap()
}

#[test]
fn every_key_is_found_and_strangers_pass_where_the_engine_read() {
    let mut compared = 0;
    for folder in folders() {
        let database = open(&folder).unwrap();
        assert!(
            database
                .files()
                .iter()
                .all(|file| file.unfiltered().is_none())
        );
        for key in probes("keys", &folder) {
            assert!(
                !holders(&database, &key).is_empty(),
                "{folder:?} lost {key:?}"
            );
        }
        if let Ok(expected) = fs::read_to_string(folder.join("answers.tsv")) {
            let strangers = probes("strangers", &folder).into_iter();
            let ours = strangers.map(|key| (hex::encode(&key), holders(&database, &key).join(" ")));
            let ours = ours.filter(|(_, names)| !names.is_empty());
            let ours: String = ours
                .map(|(key, names)| format!("{key}\t{names}\n"))
                .collect();
            assert!(ours == expected, "{folder:?}");
            compared += 1;
        }
    }
    assert_eq!(compared, 14);
}

#[test]
fn info_names_the_filter_and_predicts_its_rate() {
    for (name, filter) in [
        ("ribbon", "ribbon"),
        ("legacy", "legacy bloom"),
        ("partitioned", "partitioned bloom"),
        ("block-based-zstd", "block-based bloom"),
        ("leveldb-table", "block-based bloom"),
        ("leveldb-bare", "block-based bloom"),
    ] {
        let table = Table::open(only_table(name)).unwrap();
        let (info, folder) = (table.info(), Path::new(name));
        assert_eq!(info.filter, filter);
        assert_eq!(info.format == Format::LevelDb, name.starts_with("leveldb"));
        let (bits, keys) = (info.bits.unwrap(), probes("keys", folder).len());
        assert!(info.keys.is_none_or(|recorded| recorded == keys as u64));
        assert!(
            (bits.estimated_keys / keys as f64 - 1.0).abs() < 0.06,
            "{name}: {bits:?}"
        );
        let strangers = probes("strangers", folder);
        let passed = strangers.iter().filter(|key| table.contains(key)).count();
        let ratio = bits.estimated_rate * strangers.len() as f64 / passed as f64;
        assert!((0.7..1.4).contains(&ratio), "{name}: {ratio}");
    }
    let prefix = |name| Table::open(only_table(name)).unwrap().info().prefix;
    assert_eq!((prefix("prefix-fixed"), prefix("legacy")), (Some(7), None));
}

#[test]
fn one_filter_of_whole_keys_is_also_a_plain_filter() {
    let read = |name| Filter::from_bytes(Format::RocksDb, &only_table(name));
    let mut built = Filter::new(Format::RocksDbLegacy, 600, Size::BitsPerKey(5.0)).unwrap();
    for key in probes("keys", Path::new("legacy")) {
        built.insert(key).unwrap();
    }
    assert!(built.to_bytes() == read("legacy").unwrap().to_bytes());

    let block = read("ribbon").unwrap().to_bytes();
    let mut ribbon = Filter::from_bytes(Format::RocksDb, &block).unwrap();
    assert!(
        probes("keys", Path::new("ribbon"))
            .iter()
            .all(|key| ribbon.contains(key))
    );
    assert!(matches!(ribbon.insert("new"), Err(Error::Unsupported(_))));
    for name in ["partitioned", "prefix-fixed", "block-based-lz4"] {
        assert!(matches!(read(name), Err(Error::Unsupported(_))), "{name}");
    }
}

#[test]
fn damage_to_a_table_is_refused_or_loses_no_key() {
    for name in ["partitioned", "block-based-snappy", "leveldb-table"] {
        let (clean, keys) = (only_table(name), probes("keys", Path::new(name)));
        // The filters, the indexes and the footer come last.
        let tail = clean.len() - 2000..clean.len();
        for index in tail.filter(|index| index % 7 == 0 || index + 53 >= clean.len()) {
            let mut bytes = clean.clone();
            bytes[index] ^= 1 << (index % 8);
            if let Ok(table) = Table::open(bytes) {
                assert!(
                    keys.iter().step_by(7).all(|key| table.contains(key)),
                    "{name} at {index}"
                );
            }
            assert!(Table::open(&clean[..index]).is_err());
        }
    }
}

#[test]
fn a_damaged_folder_is_refused_or_loses_no_key() {
    let folder = copy("rocksdb");
    let flip = |part: &str| {
        let file = file_in(folder.path(), part);
        let mut bytes = fs::read(&file).unwrap();
        bytes[20] ^= 1;
        fs::write(file, bytes).unwrap();
    };
    // A table that a running compaction has begun is in no manifest.
    fs::write(folder.path().join("000999.sst"), "begun").unwrap();
    flip(".log");
    let database = open(folder.path()).unwrap();
    let log = &database.files()[0];
    assert!(log.unfiltered().is_some() && log.contains("anything"));

    flip("MANIFEST");
    let refusal = || open(folder.path()).unwrap_err().to_string();
    assert!(refusal().contains("fails its checksum"), "{}", refusal());
    fs::write(folder.path().join("CURRENT"), "../elsewhere\n").unwrap();
    assert_eq!(refusal(), "CURRENT names no manifest");
    fs::remove_file(folder.path().join("CURRENT")).unwrap();
    assert!(
        refusal().starts_with("000999.sst: malformed"),
        "{}",
        refusal()
    );
}

#[test]
fn a_log_with_a_block_of_zeros_may_hold_any_key() {
    let folder = copy("leveldb");
    let log = file_in(folder.path(), ".log");
    let mut bytes = fs::read(&log).unwrap();
    bytes[..32 << 10].fill(0);
    fs::write(&log, bytes).unwrap();
    assert!(open(folder.path()).unwrap().files()[0].contains("anything"));
}

#[test]
fn a_log_that_is_being_written_gives_its_whole_records() {
    let folder = copy("leveldb");
    let log = file_in(folder.path(), ".log");
    let bytes = fs::read(&log).unwrap();
    fs::write(&log, &bytes[..bytes.len() - 3]).unwrap();
    assert_eq!(
        open(folder.path()).unwrap().files()[0].logged_keys(),
        Some(149)
    );
}

#[test]
fn goleveldbs_filters_rule_strangers_out() {
    let folder = path("databases/goleveldb");
    let (database, strangers) = (open(&folder).unwrap(), probes("strangers", &folder));
    let passed = strangers
        .iter()
        .filter(|key| !holders(&database, key).is_empty());
    assert!(passed.count() < strangers.len() / 25);
}

#[test]
fn a_file_is_named_for_the_keys_of_a_range_that_it_deletes() {
    let database = open(&path("databases/ranges")).unwrap();
    for (range, ending) in [("flushed", ".sst"), ("logged", ".log")] {
        for (key, is_inside) in [("", false), ("-a", true), ("-bz", true), ("-c", false)] {
            let names = holders(&database, format!("{range}{key}").as_bytes());
            let is_named = names.iter().any(|name| name.ends_with(ending));
            assert_eq!(is_named, is_inside, "{range}{key}: {names:?}");
        }
    }
}

#[test]
fn logs_in_a_wal_dir_are_read_or_missed_aloud() {
    let (folder, logs) = (copy("rocksdb"), tempfile::tempdir().unwrap());
    let (folder, logs) = (folder.path(), logs.path());
    let name_wal_dir = |wal_dir: &Path| {
        let options = format!("[DBOptions]\r\n  wal_dir={}\r\n", wal_dir.display());
        fs::write(folder.join("OPTIONS-1000000"), options).unwrap();
    };
    let finds_all = || {
        let (database, keys) = (open(folder).unwrap(), probes("keys", folder));
        keys.iter().all(|key| !holders(&database, key).is_empty())
    };
    fs::write(folder.join("OPTIONS-999999"), "[DBOptions]\n  wal_dir=\n").unwrap();
    // Older releases name the database's own folder, which may since have moved.
    name_wal_dir(&logs.join("gone"));
    assert!(finds_all());

    fs::rename(folder.join("000028.log"), logs.join("000028.log")).unwrap();
    fs::write(folder.join("000004.log"), "").unwrap();
    assert!(open(folder).unwrap_err().to_string().contains("wal_dir"));
    for wal_dir in [logs, Path::new(logs.file_name().unwrap())] {
        name_wal_dir(wal_dir);
        assert!(finds_all());
    }
}

#[test]
fn a_table_that_vanishes_makes_the_reading_start_again() {
    let mut is_first = true;
    let database = Database::open(path("databases/leveldb"), |path| {
        if std::mem::take(&mut is_first) {
            Err(io::ErrorKind::NotFound.into())
        } else {
            fs::read(path)
        }
    });
    assert_eq!(
        database.unwrap().files().len(),
        open(&path("databases/leveldb")).unwrap().files().len()
    );
}

/// Writes tables that no engine at hand does, in format version 2 and with no checksums.
#[derive(Default)]
struct Writer(Vec<u8>);

fn varints(numbers: &[usize]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &number in numbers {
        leb128::write::unsigned(&mut bytes, number as u64).unwrap();
    }
    bytes
}

fn entries<K: AsRef<[u8]>>(entries: BTreeMap<K, Vec<u8>>) -> Vec<u8> {
    let entry = |(key, value): (K, Vec<u8>)| {
        [
            varints(&[0, key.as_ref().len(), value.len()]),
            key.as_ref().into(),
            value,
        ]
        .concat()
    };
    entries
        .into_iter()
        .flat_map(entry)
        .chain([0, 0, 0, 0, 1, 0, 0, 0])
        .collect()
}

impl Writer {
    fn block(&mut self, bytes: &[u8], compression: u8) -> Vec<u8> {
        let handle = varints(&[self.0.len(), bytes.len()]);
        self.0.extend([bytes, &[compression, 0, 0, 0, 0]].concat());
        handle
    }

    fn finish(mut self, name: &str, filter: &[u8], index: &[u8]) -> Table<Vec<u8>> {
        let filter = self.block(filter, 0);
        let comparator = ("rocksdb.comparator", b"leveldb.BytewiseComparator".into());
        let properties = self.block(&entries([comparator].into()), 0);
        let metaindex = self.block(
            &entries([(name, filter), ("rocksdb.properties", properties)].into()),
            0,
        );
        let mut footer = [&[0], &metaindex[..], index].concat();
        footer.resize(41, 0);
        footer.extend(2_u32.to_le_bytes());
        footer.extend(0x88e2_41b7_85f4_cff7_u64.to_le_bytes());
        Table::open([self.0, footer].concat()).unwrap()
    }
}

#[test]
fn the_policy_names_of_early_rocksdb_7_are_the_built_in_one() {
    let filter = common::read("rocksdb/ascii-10.filter");
    let table =
        |policy| Writer::default().finish(&format!("fullfilter.{policy}"), &filter, &[0, 0]);
    for policy in [
        "bloomfilter",
        "ribbonfilter",
        "rocksdb.internal.LegacyBloomFilter",
        "rocksdb.internal.FastLocalBloomFilter",
        "rocksdb.internal.Standard128RibbonFilter",
        "rocksdb.internal.DeprecatedBlockBasedBloomFilter",
    ] {
        assert!(
            table(policy).contains("key-7") && !table(policy).contains("key-7000"),
            "{policy}"
        );
    }
    let custom = table("Mine");
    assert!(custom.contains("key-7000"));
    assert!(
        custom
            .unfiltered()
            .unwrap()
            .to_string()
            .contains("custom filter policy \"Mine\"")
    );
}

#[test]
fn an_index_in_bzip2_is_read_and_one_in_xpress_is_named() {
    let mut one = Filter::new(Format::LevelDb, 1, Size::BitsPerKey(10.0)).unwrap();
    one.insert("ada").unwrap();
    let filter = [&one.to_bytes()[..], &[0, 0, 0, 0, 9, 0, 0, 0, 11]].concat();
    let index = entries([(b"b\x01\0\0\0\0\0\0\0", varints(&[0, 0]))].into());
    let mut encoder = bzip2::write::BzEncoder::new(varints(&[index.len()]), Default::default());
    encoder.write_all(&index).unwrap();
    let index = encoder.finish().unwrap();
    let table = |compression| {
        let mut writer = Writer::default();
        let handle = writer.block(&index, compression);
        writer.finish("filter.rocksdb.BuiltinBloomFilter", &filter, &handle)
    };
    assert!(table(3).contains("ada") && !table(3).contains("abe"));
    assert!(
        table(6)
            .unfiltered()
            .unwrap()
            .to_string()
            .contains("Xpress")
    );
}

#[test]
fn other_kinds_of_table_are_named() {
    for (magic, name) in [
        (0x8242_2296_63bf_9564_u64, "PlainTable"),
        (0x9267_89d0_c5f1_7873, "CuckooTable"),
    ] {
        let table = Table::open(magic.to_le_bytes()).unwrap();
        assert!(table.contains("any") && table.unfiltered().unwrap().to_string().contains(name));
    }
}
