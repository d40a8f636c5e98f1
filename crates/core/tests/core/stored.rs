//! What releases wrote, in `tests/stored`, opens whole and answers as it did then.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bloomwire::slots::Slots;
use bloomwire::{Ability, Filter, Header, Kind, MappedMut, PublicKey, Sizing, Stamp};
use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

use crate::SECRET;

fn path(name: &str) -> PathBuf {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/stored");
    Path::new(folder).join(name)
}

fn read(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

/// The rows of a table, without its header.
fn rows<const N: usize>(name: &str) -> Vec<[String; N]> {
    let table = fs::read_to_string(path(name)).unwrap();
    let row = |line: &str| Vec::from_iter(line.split('\t').map(String::from)).try_into();
    (table.lines().skip(1).map(|line| row(line).unwrap())).collect()
}

/// Gives the key that has a number.
type Family = fn(u64) -> Vec<u8>;

/// Several families spell the same keys in other ways, which a stored filter may or may not join.
#[rustfmt::skip]
const FAMILIES: [(&str, Family); 13] = [
    ("name", |n| format!("key {n}").into()),
    ("upper-name", |n| format!("KEY {n}").into()),
    ("decimal", |n| n.to_string().into()),
    ("integer", |n| n.to_le_bytes().into()),
    ("composed", |n| format!("{n} Größe 민").into()),
    ("decomposed", |n| format!("{n} Gro\u{308}ße \u{1106}\u{1175}\u{11ab}").into()),
    ("upper-composed", |n| format!("{n} GRÖSSE 민").into()),
    ("uuid", |n| format!("123e4567-e89b-12d3-a456-{n:012x}").into()),
    ("uuid-bytes", |n| (0x123e_4567_e89b_12d3_a456 << 48 | u128::from(n)).to_be_bytes().into()),
    ("address", |n| format!("10.0.{}.{}", n / 256, n % 256).into()),
    ("octets", |n| vec![10, 0, (n / 256) as u8, n as u8]),
    ("hex", |n| format!("{n:06x}").into()),
    ("three-bytes", |n| n.to_be_bytes()[5..].into()),
];

/// The keys that a cell such as `decimal,uuid 0..50` stands for.
fn members(cell: &str) -> Vec<Vec<u8>> {
    let (names, numbers) = cell.split_once(' ').unwrap();
    let (first, end) = numbers.split_once("..").unwrap();
    let numbers: Range<u64> = first.parse().unwrap()..end.parse().unwrap();
    let family = |name| FAMILIES.iter().find(|family| family.0 == name).unwrap().1;
    let keys = |name| numbers.clone().map(family(name));
    names.split(',').flat_map(keys).collect()
}

/// The first thousand keys of every family.
fn questions() -> Vec<Vec<u8>> {
    let keys = FAMILIES.iter().flat_map(|(_, key)| (0..1000).map(key));
    keys.collect()
}

/// How many of the questions may be present, and a checksum of which ones.
fn summary(questions: &[Vec<u8>], contains: impl Fn(&[u8]) -> bool) -> String {
    let answers = Vec::from_iter(questions.iter().map(|key| u8::from(contains(key))));
    let maybe: u32 = answers.iter().copied().map(u32::from).sum();
    format!("{maybe} {:08x}", crc32fast::hash(&answers))
}

fn load(name: &str) -> (Vec<u8>, Filter) {
    let name = format!("filters/{name}");
    let file = read(&name);
    let has_secret = Header::parse(&file).unwrap().has_secret();
    let filter = Filter::load(path(&name), has_secret.then_some(&SECRET));
    (file, filter.expect(&name))
}

#[test]
fn every_filter_opens_whole_and_answers_as_it_did() {
    let (questions, mut listed) = (questions(), BTreeSet::new());
    let mut changed = String::new();
    for [name, keys, answers] in rows("answers.tsv") {
        let (file, filter) = load(&name);
        assert!(filter.to_bytes().unwrap() == file, "{name}");
        let view = Filter::view(&file, filter.hasher().has_secret().then_some(&SECRET)).unwrap();
        let found = |key: &Vec<u8>| filter.contains(key) && view.contains(key);
        assert!(members(&keys).iter().all(found), "{name}");
        let today = summary(&questions, |key| filter.contains(key));
        if today != answers {
            changed += &format!("{name}\t{keys}\t{today}\n");
        }
        listed.insert(name);
    }
    assert!(changed.is_empty(), "these answer otherwise:\n{changed}");
    let files = fs::read_dir(path("filters")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    assert_eq!(listed, names.collect());
}

#[test]
fn every_filter_that_takes_keys_takes_more() {
    for [name, keys, _] in rows("answers.tsv") {
        let (mut filter, mut keys) = (load(&name).1, members(&keys));
        if !filter.geometry().kind().supports(Ability::Insert) {
            continue;
        }
        let mut more = keys[0].clone();
        more[0] ^= 0x40;
        filter.insert(&more).expect(&name);
        keys.push(more);
        assert!(keys.iter().all(|key| filter.contains(key)), "{name}");
    }
}

/// So a filter that is built like a stored one can be merged with it.
#[test]
fn the_same_keys_still_set_the_same_bits() {
    for [name, keys, _] in rows("answers.tsv") {
        let filter = load(&name).1;
        if filter.geometry().kind().supports(Ability::Merge) {
            let mut again = Filter::create(*filter.geometry(), *filter.hasher()).unwrap();
            again.insert_batch(&members(&keys)).unwrap();
            assert!(again.payload() == filter.payload(), "{name}");
        }
    }
}

/// Filters that are planned alike must merge, whichever release planned them.
#[test]
fn plans_are_the_same() {
    let plans = rows("plans.tsv");
    assert!(plans.len() >= 300);
    for row in plans {
        let [kind, keys, rate, bytes, bits, generations, planned @ ..]: &[_; 9] = &row;
        let kind = Kind::ALL.iter().find(|one| one.name() == kind).unwrap();
        let mut sizing = Sizing::new().kind(*kind);
        sizing = keys.parse().map_or(sizing, |keys| sizing.keys(keys));
        sizing = rate.parse().map_or(sizing, |rate| sizing.rate(rate));
        sizing = bytes.parse().map_or(sizing, |bytes| sizing.bytes(bytes));
        sizing = bits.parse().map_or(sizing, |n| sizing.bits_per_key(n));
        sizing = (generations.parse()).map_or(sizing, |n| sizing.generations(n));
        let plan = sizing.plan().unwrap();
        // A static filter never merges, and its plan for a budget leaves room for an unlucky build.
        if *kind == Kind::Static && [bytes, bits] != ["-"; 2] {
            assert!(plan.cells() <= planned[0].parse().unwrap(), "{row:?}");
            continue;
        }
        let today = [plan.cells(), plan.hashes().into(), plan.capacity()];
        assert_eq!(&today.map(|figure| figure.to_string()), planned, "{row:?}");
    }
}

#[test]
fn the_patch_applies() {
    let (monday, patch) = (read("filters/monday.bloom"), read("updates/tuesday.patch"));
    let patched = bloomwire::patch(&monday, &patch).unwrap();
    assert_eq!(patched, read("filters/tuesday.bloom"));
}

#[test]
fn the_signed_list_takes_its_amendment() {
    let (monday, patch) = (
        read("updates/2-monday.bloom"),
        read("updates/2-tuesday.patch"),
    );
    let tuesday = bloomwire::patch(&monday, &patch).unwrap();
    assert_eq!(tuesday, read("updates/2-tuesday.bloom"));
    let key = PublicKey::from_pem(read("updates/2-public.pem")).unwrap();
    for (file, serial, members) in [(monday, 1, 0..300), (tuesday, 2, 5..310)] {
        key.verify(&file).unwrap();
        assert_eq!(Stamp::of(&file).unwrap().serial, serial);
        let list = Filter::view(&file, None).unwrap();
        assert!((0..1000_u64).all(|key| list.contains(key) == members.contains(&key)));
    }
}

#[test]
#[allow(unsafe_code)]
fn the_journal_of_an_interrupted_add_is_applied() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("interrupted.bloom");
    fs::write(&file, read("updates/interrupted.bloom")).unwrap();
    // SAFETY: nothing else has the file.
    assert_eq!(unsafe { MappedMut::mend(&file) }, Ok(true));
    let mended = Filter::load(&file, None).unwrap();
    let keys = [members("integer 0..300"), members("name 0..10")].concat();
    assert!(keys.iter().all(|key| mended.contains(key)));
}

struct Chip(Vec<u8>);

impl ErrorType for Chip {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Chip {
    const READ_SIZE: usize = 1;

    fn read(&mut self, at: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(&self.0[at as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl NorFlash for Chip {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 256;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.0[from as usize..to as usize].fill(0xff);
        Ok(())
    }

    fn write(&mut self, at: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.0[at as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }
}

#[track_caller]
fn assert_newest(slots: &mut Slots<Chip, [u8; 64]>, name: &str) {
    let mut file = vec![0; slots.newest().unwrap().len as usize];
    slots.read(0, &mut file).unwrap();
    assert_eq!(file, read(&format!("filters/{name}.bloom")));
    assert!((5..300_u64).all(|key| slots.contains(key) == Ok(true)));
}

#[test]
fn both_slots_of_the_flash_image_open_and_it_takes_an_update() {
    let open = |image| {
        let mut slots = Slots::new(Chip(image), [0, 1024], 1024, [0; 64]).unwrap();
        slots.run().unwrap();
        slots
    };
    let mut image = read("updates/slots.bin");
    let mut slots = open(image.clone());
    assert_newest(&mut slots, "tuesday");
    assert!(!slots.fell_back());

    slots.begin().unwrap();
    slots.write(&read("filters/monday.bloom")).unwrap();
    slots.commit().unwrap();
    assert_newest(&mut open(slots.into_flash().0), "monday");

    image[1200] ^= 1;
    let mut decayed = open(image);
    assert_newest(&mut decayed, "monday");
    assert!(decayed.fell_back());
}

#[test]
fn the_flash_image_of_numbered_lists_keeps_its_serial() {
    let open = |image| {
        let mut slots = Slots::new(Chip(image), [0, 1024], 1024, [0; 64]).unwrap();
        slots.run().unwrap();
        slots
    };
    let update = |slots: &mut Slots<Chip, [u8; 64]>, day| {
        slots.begin()?;
        slots.write(&read(&format!("updates/2-{day}.bloom")))?;
        slots.commit()
    };
    let mut fresh = open(vec![0xff; 2048]);
    update(&mut fresh, "monday").unwrap();
    update(&mut fresh, "tuesday").unwrap();
    let image = fresh.into_flash().0;
    assert!(image == read("updates/2-slots.bin"));

    let mut slots = open(image);
    assert_eq!(slots.highest_serial(), 2);
    assert!(update(&mut slots, "monday").is_err());
    assert!((0..1000_u64).all(|key| slots.contains(key) == Ok((5..310).contains(&key))));
}
