//! The public items that the second release adds to `bloomwire` with no features.

use bloomwire::hash::{AnyHash, HashType, Mix64, SipHash13, Xxh3};
use bloomwire::kinds::{AnyKind, Blocked, Classic, Counting, Cuckoo, Scalable, Static, Timed, Window};
use bloomwire::kinds::{Expire, Fold, Insert, KindType, Merge, Remove, Turn};
use bloomwire::*;
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Mutex;

const MONDAY: &[u8] = include_bytes!("files/monday.bloom");
const TUESDAY: &[u8] = include_bytes!("files/tuesday.bloom");
const MIX64: Hasher = Hasher::new(HashFunction::Mix64);

type Seen = planned!(Blocked, SipHash13, 100, 0.01);
static SEEN: Mutex<Seen> = Mutex::new(Seen::new());

struct Badge(u32);

impl Key for Badge {
    fn key_bytes(&self) -> impl AsRef<[u8]> {
        u64::from(self.0).to_le_bytes()
    }
}

struct Files(Vec<u8>);

impl PatchFiles for Files {
    fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        read(offset, buffer)
    }

    fn write_new(&mut self, _offset: u64, bytes: &[u8]) -> Result<()> {
        Ok(self.0.extend(bytes))
    }
}

fn read(offset: u64, buffer: &mut [u8]) -> Result<()> {
    Ok(buffer.copy_from_slice(&MONDAY[offset as usize..][..buffer.len()]))
}

/// An empty filter of 100 keys, for any kind that takes inserts.
fn empty<K: Insert, H: HashType>(kind: Kind, hasher: Hasher) -> Result<Filter<Fixed<1024>, K, H>> {
    Typed::fixed(plan(kind, 100, 0.01)?, hasher)
}

fn abilities<A: Merge + Fold, B: Remove, C: Turn, D: Expire, E: KindType>() {}

fn names() {
    let abilities = [Ability::Insert, Ability::Remove, Ability::Merge, Ability::Fold, Ability::Turn, Ability::Share, Ability::Expire];
    for &kind in &Kind::KNOWN[..8] {
        assert_eq!(Kind::from_name(kind.name()), Some(kind));
        println!("{kind}: {:?}", Vec::from_iter(abilities.iter().filter(|&&ability| kind.supports(ability))));
    }
    println!("{:?} {:?} {:?}", &HashFunction::KNOWN[..3], &KeyType::KNOWN[..3], &Unicode::KNOWN[..2]);
    println!("{:?} {:?} {:?}", HashFunction::from_name("MIX64"), KeyType::from_name("hex"), Ability::from_name("fold"));
    println!("{} {} {}", Ability::KNOWN[6], Ability::Turn.name(), Unicode::Nfc.name());
    let _ = [Error::NoUnicode, Error::InvalidText, Error::Conflict, Error::SlotBusy, Error::InvalidFlash];
}

fn typed() -> Result<()> {
    abilities::<Classic, Counting, Window, Timed, Scalable>();
    abilities::<AnyKind, Cuckoo, AnyKind, AnyKind, Static>();
    let mut ids = empty::<Blocked, Mix64>(Kind::Blocked, MIX64)?;
    ids.extend([Badge(1), Badge(2)]);
    ids.try_extend([3u128, 4])?;
    println!("{} {} {:?}", ids.contains(1), ids.contains(4i128), ids.insert("short"));
    let any: Filter<Fixed<1024>, AnyKind, AnyHash> = ids.into_dynamic();
    println!("{:?}", any.clone().into_typed::<Blocked, Xxh3>().map(drop));
    assert!(any.into_typed::<Blocked, Mix64>()?.contains(2));

    type Plain = Typed<Blocked, SipHash13>;
    let (view, mut memory) = (Plain::view(MONDAY, None)?, MONDAY.to_vec());
    assert!(Plain::view_unverified(MONDAY, None)? == view && Plain::resume(&mut memory, None)? == view);
    assert!(Plain::view_payload(*view.geometry(), *view.hasher(), view.payload())?.contains(7));
    let mut addresses = Plain::init(*view.geometry(), *view.hasher(), &mut memory)?;
    addresses.insert(Ipv4Addr::new(192, 0, 2, 1))?;
    addresses.insert(IpAddr::V6(Ipv6Addr::LOCALHOST))?;
    assert!(addresses.contains([192, 0, 2, 1]) && addresses.contains(Ipv6Addr::LOCALHOST));
    let (mut external, mut note): (External<_, Blocked, SipHash13>, _) = (Plain::external(read, None)?, [0; 3]);
    println!("{:?} {:?} {note:?}", external.contains(7), external.read_metadata(&mut note));
    let mut guard: Guard<View, Blocked, SipHash13> = Guard::new(view);
    println!("{:?} {:?}", guard.get(7, Some), Typed::<Classic, SipHash13>::view(MONDAY, None).map(drop));
    Ok(())
}

fn planned() -> Result<()> {
    let mut seen = SEEN.lock().unwrap();
    seen.reset(Hasher::default().with_seed(7))?;
    seen.insert_batch(&[1, 2])?;
    let copy = seen.clone();
    seen.clear();
    seen.union(&copy.filter())?;
    println!("{:?} {}", seen.insert(2), seen.contains(3));
    let mut removing = <planned!(Cuckoo, Mix64, 100, 0.01)>::default();
    println!("{:?} {:?}", removing.insert(1), removing.remove(1));
    <planned!(Window, Xxh3, 100, 0.01)>::new().turn()?;
    let mut timed: Planned<Timed, SipHash13, _, _, _> = <planned!(Timed, SipHash13, 100, 0.01)>::new();
    println!("{:?} {:?}", timed.start_clock(10, 0), timed.advance(5));
    Ok(())
}

fn kinds_and_rules() -> Result<()> {
    let mut timed = empty::<Timed, AnyHash>(Kind::Timed, Hasher::default())?;
    println!("{:?} {:?} {:?}", timed.advance(1), timed.start_clock(600, 1000), timed.start_clock(1, 1));
    timed.insert("ada")?;
    println!("{:?} {:?} {:?}", timed.advance(1600), timed.advance(5), timed.contains_at("ada", 2400));
    let Clock { duration, now, .. } = timed.clock()?;
    println!("{duration} {now} {}", timed.contains("ada"));

    let mut cuckoo = empty::<Cuckoo, Mix64>(Kind::Cuckoo, MIX64)?;
    println!("{:?} {:?}", [7; 6].map(|key| cuckoo.insert(key)), cuckoo.count(7));
    println!("{:?} {:?}", cuckoo.remove(7), cuckoo.try_extend(100..1000));

    let exact = Typed::<Static, SipHash13>::view(include_bytes!("files/static-exact.bloom"), None)?;
    println!("{} {} {}", exact.is_exact(), exact.contains("7 Größe 민"), exact.contains("300 Größe 민"));
    println!("{:?}", Filter::<Fixed<1024>>::fixed(*exact.geometry(), MIX64).map(drop));

    let caseless = Hasher::default().with_unicode(Unicode::Caseless);
    let mut names = empty::<Classic, SipHash13>(Kind::Classic, caseless)?;
    println!("{:?} {:?} {} {:?}", caseless.unicode(), names.insert("Ada"), names.contains("ADA"), names.insert(7));
    println!("{:?}", empty::<Classic, Mix64>(Kind::Classic, MIX64.with_prefix(4)).map(drop));
    Ok(())
}

fn patches() -> Result<()> {
    let apply = |patch: &[u8]| {
        let (mut patcher, mut files) = (Patcher::default(), Files(Vec::new()));
        patch.chunks(7).try_for_each(|piece| patcher.feed(piece, &mut files))?;
        assert_eq!(patcher.new_len(), Some(TUESDAY.len() as u64));
        patcher.finish(&mut files).map(|len| len == files.0.len() as u64 && files.0 == TUESDAY)
    };
    let between = |old, new| {
        let mut patch = Vec::new();
        diff_to(old, new, |piece| Ok(patch.extend(piece))).map(|_| patch)
    };
    let stored = include_bytes!("files/tuesday.patch");
    println!("{:?} {:?} {:?}", apply(stored), apply(&between(MONDAY, TUESDAY)?), Patcher::new().new_len());
    println!("{:?} {:?}", apply(MONDAY), apply(&stored[..40]));
    println!("{:?} {:?}", apply(&between(TUESDAY, TUESDAY)?), apply(&between(TUESDAY, MONDAY)?));
    Ok(())
}

fn main() -> Result<()> {
    names();
    typed().and(planned()).and(kinds_and_rules()).and(patches())
}
