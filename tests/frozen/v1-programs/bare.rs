//! Every public item that `bloomwire` has with no features.

// A glob, so that a new name that clashes with the prelude's is noticed.
use bloomwire::*;
use core::fmt::{Debug, Display};
use core::hash::Hash;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::sync::atomic::AtomicUsize;

const SECRET: Secret = *b"0123456789abcdef";
const KINDS: [Kind; 5] = [
    Kind::Classic,
    Kind::Blocked,
    Kind::Counting,
    Kind::Scalable,
    Kind::Window,
];

const fn sure<T: Copy>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(_) => panic!("the request is sound"),
    }
}

const SMALL: Geometry = sure(plan(Kind::for_rate(0.01), 100, 0.01));
const XXH3: Hasher = Hasher::new(HashFunction::Xxh3).with_seed(7);
const RULED: Hasher = sure(Hasher::new(HashFunction::SipHash13).with_secret(&SECRET))
    .with_ignore_case(true)
    .with_prefix(4)
    .with_key_length(6)
    .with_key_type(KeyType::Hex);

static EMPTY: Filter<Fixed<{ bytes!(100, 0.01) }>> = fixed!(100, 0.01);
static SHARED: Concurrent<FixedAtomic<64>> = match Concurrent::<FixedAtomic<64>>::fixed(SMALL, XXH3)
{
    Ok(filter) => filter,
    Err(_) => panic!("64 words are enough"),
};

fn sum(bytes: &[u8]) -> u32 {
    let step = |sum: u32, &byte: &u8| sum.wrapping_mul(31).wrapping_add(byte.into());
    bytes.iter().fold(0, step)
}

fn file_of(filter: &Filter<impl Storage>) -> Vec<u8> {
    let mut file = vec![0; filter.file_len()];
    let first: usize = filter.write_at(0, &mut file[..10]);
    filter.write_at(first, &mut file[first..]);
    file
}

fn fill<S: StorageMut>(filter: &mut Filter<S>, keys: &(impl Keys + ?Sized)) -> Result<(), Error> {
    filter.insert_batch(keys)
}

fn has<S: Storage, K: Key>(filter: &Filter<S>, key: K) -> bool {
    filter.contains(key)
}

fn traits() {
    fn plain<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    fn value<T: Copy + PartialEq + Debug + Send + Sync + Unpin + UnwindSafe + 'static>() {}
    fn name<T: Copy + Eq + Hash + Debug>() {}
    fn exact<T: Eq>() {}
    fn default<T: Default>() {}
    fn cloned<T: Clone>() {}
    fn copied<T: Copy + Debug + Send + Sync>() {}
    fn shown<T: Display>() {}
    fn error<T: core::error::Error>() {}
    fn shared<T: Debug + Send + Sync + Unpin>() {}
    fn atomic<A: AtomicStorage>() {}

    let _ = (value::<Error>, value::<Field>, value::<Geometry>);
    let _ = (value::<Hasher>, value::<Kernel>, value::<Textbook>);
    let _ = (value::<GuardCounts>, value::<Digest>, value::<Kind>);
    let _ = (name::<Kind>, name::<Digest>);
    let _ = (name::<HashFunction>, name::<KeyType>);
    let _ = (exact::<Error>, exact::<Field>, exact::<Hasher>);
    let _ = (exact::<Kernel>, exact::<GuardCounts>);
    let _ = (default::<Digest>, default::<Hasher>, default::<Sizing>);
    let _ = (default::<HashFunction>, default::<KeyType>);
    let _ = (default::<GuardCounts>, shown::<Kind>, error::<Error>);
    let _ = (copied::<Sizing>, copied::<Header>, copied::<View<'_>>);
    let _ = (copied::<FixedKeys<'_>>, copied::<OffsetKeys<'_, u32>>);
    let _ = (cloned::<Filter<View<'_>>>, cloned::<Guard<Fixed<8>>>);
    let _ = (plain::<Filter<View<'_>>>, plain::<Filter<Fixed<8>>>);
    let _ = (plain::<Filter>, plain::<Heap>, plain::<Guard>);
    let _ = (plain::<Concurrent>, plain::<HeapAtomic>, plain::<Fixed<8>>);
    let _ = (shared::<Filter<Borrowed<'_>>>, shared::<Borrowed<'_>>);
    let _ = (shared::<External<()>>, shared::<FixedAtomic<1>>);
    let _ = (atomic::<FixedAtomic<1>>, atomic::<&[AtomicUsize]>);
}

fn names() {
    for kind in KINDS {
        println!("{} {kind} {kind:?} {}", kind as u8, kind.name());
        assert!(Kind::ALL.contains(&kind));
    }
    for hash in [HashFunction::SipHash13, HashFunction::Xxh3] {
        println!("{} {hash:?} {}", hash as u8, hash.name());
        assert!(HashFunction::ALL.contains(&hash));
    }
    for spelling in [KeyType::Text, KeyType::Hex, KeyType::Int] {
        println!("{} {spelling:?} {}", spelling as u8, spelling.name());
        assert!(KeyType::ALL.contains(&spelling));
    }
    println!("{:?} {:?}", HashFunction::default(), KeyType::default());

    use Error::*;
    let errors = [
        &[InvalidRate, RateUnreachable, TooLarge, InvalidGeometry][..],
        &[InvalidSizing, OutOfMemory, BufferTooSmall, Full, KeyLength],
        &[InvalidBatch, Unsupported, NotAFilter, UnknownVersion(9)],
        &[UnknownKind(99), UnknownHash(99), UnknownFlags(128)],
        &[UnknownKeyType(9), Truncated, HeaderChecksum],
        &[PayloadChecksum, Malformed, SecretRequired, WrongSecret],
        &[SecretUnsupported, MetadataTooLong, Io(-1i32)],
        &[Field::Kind, Field::Size, Field::Hashes, Field::Hash].map(Mismatch),
        &[Field::Seed, Field::Secret, Field::KeyRules].map(Mismatch),
    ];
    println!("{errors:?}");
}

fn sizing() -> Result<(), Error> {
    const BUDGET: Geometry = sure(Sizing::new().bytes(4096).rate(0.01).plan());
    const BY_BITS: Sizing = Sizing::new().keys(1000).bits_per_key(10.0).hashes(5);
    const RING: Sizing = Sizing::new().kind(Kind::Window).generations(3);
    const BY_HAND: Geometry = sure(Geometry::new(Kind::Classic, 1000, 3, 0, 100, 0.05));
    const FACTS: (u64, u8, u8, u64, f64, u64, u64, f64, &str) = (
        SMALL.cells(),
        SMALL.hashes(),
        SMALL.generations(),
        SMALL.capacity(),
        SMALL.rate(),
        SMALL.bytes(),
        SMALL.bytes_at(1000),
        SMALL.rate_at(50),
        SMALL.kind().name(),
    );
    println!("{FACTS:.5?}");
    let by_bits = BY_BITS.kind(Kind::Classic).plan()?;
    for shape in [BUDGET, by_bits, RING.keys(500).rate(0.01).plan()?, BY_HAND] {
        let (kind, cells, hashes) = (shape.kind(), shape.cells(), shape.hashes());
        println!("{kind} {cells} {hashes} {}", shape.capacity());
    }
    const BOOK: Textbook = sure(textbook(1_000_000, 0.01));
    let book: (u64, u32, f64, f64) = (BOOK.bits, BOOK.hashes, BOOK.bits_per_key, BOOK.mib);
    println!("{book:.4?}");
    println!("{:?}", plan(Kind::Classic, 10, 1.0).err());
    println!("{:?}", Sizing::default().keys(10).plan().err());
    Ok(())
}

fn hashing() -> Result<(), Error> {
    const RULES: (HashFunction, u64, bool, bool, u16, u16, KeyType) = (
        RULED.hash(),
        RULED.seed(),
        RULED.has_secret(),
        RULED.ignore_case(),
        RULED.prefix(),
        RULED.key_length(),
        RULED.key_type(),
    );
    const STORED: [u8; 8] = Digest::from_bytes(*b"a digest").to_bytes();
    println!("{RULES:?} {STORED:?}");
    for hasher in [Hasher::default(), XXH3, RULED] {
        let digest = hasher.digest("ABCdef")?;
        println!("{:02x?}", digest.to_bytes());
        assert_eq!(hasher.digest_parts(["AB", "Cdef"])?, digest);
        assert_eq!(hasher.digest(b"ABCdef")?, digest);
        assert_eq!(hasher.digest(*b"ABCdef")?, digest);
        assert_eq!(hasher.digest(&b"ABCdef"[..])?, digest);
        assert_eq!(hasher.digest(digest)?, digest);
    }
    let of = |key| XXH3.digest(key);
    let unsigned = [XXH3.digest(7u8), XXH3.digest(7u16), XXH3.digest(7u32)];
    let signed = [XXH3.digest(-7i8), XXH3.digest(-7i16), XXH3.digest(-7)];
    assert_eq!((unsigned, signed), ([of(7i64); 3], [of(-7); 3]));
    let wide = [XXH3.digest(7u64), XXH3.digest(7usize), XXH3.digest(&7isize)];
    assert_eq!(wide, unsigned);
    println!("{:?}", (RULED.digest("a"), XXH3.with_secret(&SECRET).err()));

    let mut digests = [Digest::default(); 2];
    XXH3.digest_batch(&FixedKeys::new(b"abcd", 2)?, &mut digests)?;
    assert_eq!(digests, [XXH3.digest("ab")?, XXH3.digest("cd")?]);
    XXH3.digest_batch(&OffsetKeys::new(b"abcd", &[0u32, 1, 4])?, &mut digests)?;
    assert_eq!(digests, [XXH3.digest("a")?, XXH3.digest("bcd")?]);
    XXH3.digest_batch(&OffsetKeys::new(b"abcd", &[0i64, 4, 4])?, &mut digests)?;
    assert_eq!(digests, [XXH3.digest("abcd")?, XXH3.digest("")?]);
    println!("{:?}", FixedKeys::new(b"abc", 2).err());
    Ok(())
}

fn each_kind() -> Result<(), Error> {
    let (keys, mut found): (Vec<u64>, _) = ((0..100).collect(), [false; 3]);
    for (kind, hasher) in KINDS
        .into_iter()
        .flat_map(|k| [(k, XXH3), (k, Hasher::default())])
    {
        let mut memory = [0; 4096];
        let mut filter = Filter::init(plan(kind, 120, 0.01)?, hasher, &mut memory)?;
        filter.set_metadata(b"list 7")?;
        fill(&mut filter, &keys[..])?;
        let new = [filter.insert("ada")?, filter.insert("ada")?];
        filter.insert_batch_reporting(&["ada", "bob", "bob"], &mut found)?;
        print!("{kind} {new:?} {found:?} ");
        filter.contains_batch(&[hasher.digest(7)?; 3], &mut found)?;
        let passed = (1000..11_000).filter(|&key| has(&filter, key)).count();
        let estimates = (filter.estimated_keys(), filter.estimated_rate());
        println!(
            "{found:?} {passed} {estimates:.3?} {}",
            filter.is_overfull()
        );

        let mut file = file_of(&filter);
        let header = Header::parse(&file[..Header::BYTES])?;
        assert_eq!(header.geometry(), filter.geometry());
        let (len, layers): (u64, usize) = (header.file_len(), filter.layers());
        println!("  {len} {} {layers} {:x}", header.has_secret(), sum(&file));
        let view: Filter<View> = Filter::view(&file, None)?;
        assert!(view == filter && view.metadata() == b"list 7");
        assert!(Filter::view_unverified(&file, None)?.contains("ada"));
        assert!(Filter::view_payload(*view.geometry(), hasher, view.payload())?.contains(99));

        let read = |offset: u64, buffer: &mut [u8]| {
            let rest = file.get(offset as usize..).ok_or(Error::Truncated)?;
            buffer.copy_from_slice(rest.get(..buffer.len()).ok_or(Error::Truncated)?);
            Ok(())
        };
        let mut external: External<_> = External::open(read, None)?;
        assert!(external.contains("bob")? && external.hasher() == filter.hasher());
        assert_eq!(external.geometry(), view.geometry());

        let mut resumed: Filter<Borrowed> = Filter::resume(&mut file, None)?;
        let (count, removed) = (resumed.count("ada"), resumed.remove("bob"));
        println!("  {count:?} {removed:?} {:?}", resumed.turn());
        resumed.clear();
        assert!(!resumed.contains("ada"));
    }
    Ok(())
}

/// Programs loop over these lists, so whatever joins them must work as the first members do.
fn whole_lists() -> Result<(), Error> {
    for &kind in Kind::ALL {
        for &hash in HashFunction::ALL {
            let mut memory = [0; 4096];
            let mut filter = Filter::init(plan(kind, 100, 0.01)?, Hasher::new(hash), &mut memory)?;
            assert!(filter.insert("ada")? && filter.contains("ada"));
        }
    }
    Ok(())
}

fn fixed_filters() -> Result<(), Error> {
    let (mut a, mut b) = (EMPTY.clone(), fixed!(Kind::Blocked, 100, 0.01));
    a.set_metadata(b"a")?;
    a.insert_batch(&[1, 2, 3])?;
    b.insert_batch(&[3u32, 4])?;
    let estimates = (a.estimated_union(&b)?, a.estimated_intersection(&b)?);
    let mut both = Filter::<Fixed<256>>::fixed(SMALL, Hasher::default())?;
    both.copy_from(&a)?;
    both.intersect(&b)?;
    a.union(&b)?;
    println!("{estimates:.1?} {} {}", a.contains(4), both.contains(1));
    for kernel in Kernel::available() {
        a.set_kernel(kernel);
        assert!(a.kernel() == kernel && a.contains(4) && !kernel.name().is_empty());
    }
    assert!(Kernel::available().any(|kernel| kernel == Kernel::best()));

    let mut counting = fixed!(Kind::Counting, 1000, 0.01, XXH3);
    counting.insert_batch(&["ada", "bob"])?;
    let mut memory = [0; bytes!(Kind::Counting, 1000, 0.01)];
    let mut classic = counting.to_classic_in(&mut memory)?;
    println!("{:?} {}", a.union(&classic), classic.payload().len());
    classic.fold_to(512)?;
    println!("{}", classic.payload().len());
    classic.fold(0.001)?;
    println!("{} {}", classic.payload().len(), classic.contains("bob"));

    let mut ruled = fixed!(Kind::Classic, 100, 0.01, RULED);
    ruled.insert("ABCDEF")?;
    let starts = [
        ruled.contains_prefix("abcd"),
        ruled.contains_prefix(b"wxyz"),
    ];
    println!("{starts:?} {:?} {}", ruled.insert("a"), ruled.contains("a"));
    let mut file = file_of(&ruled);
    assert!(Filter::view(&file, Some(&SECRET))?.contains("abcdzz"));
    println!("{:?}", Filter::view(&file, None).err());
    println!("{:?}", Filter::view(&file, Some(&[0; 16])).err());
    println!("{:?}", Filter::view(&file[..70], Some(&SECRET)).err());
    file[70] ^= 1;
    println!("{:?}", Filter::view(&file, Some(&SECRET)).err());
    Ok(())
}

fn guard() -> Result<(), Error> {
    static IDLE: Guard<Fixed<{ bytes!(100, 0.01) }>> = Guard::new(fixed!(100, 0.01));
    let mut guard = IDLE.clone();
    guard.filter_mut().insert_batch(&["ada", "bob"])?;
    let answers = (
        guard.get("ada", |key| Some(key.len())),
        guard.get("eve", |key| Some(key.len())),
        guard.try_get("bob", |_| Ok::<Option<u8>, &str>(None)),
    );
    let counts: GuardCounts = guard.counts();
    let counts: [u64; 3] = [counts.skipped, counts.found, counts.false_positives];
    println!("{answers:?} {counts:?} {}", guard.filter().contains("ada"));
    Ok(())
}

fn concurrent() -> Result<(), Error> {
    let mut words = [const { AtomicUsize::new(0) }; 64];
    let local = Concurrent::init(*SHARED.geometry(), *SHARED.hasher(), &mut words)?;
    let (mut memory, mut found) = ([0; 512], [false; 3]);
    local.insert_batch(&["ada", "bob"])?;
    SHARED.union(&local.snapshot_in(&mut memory)?)?;
    SHARED.contains_batch(&["ada", "bob", "eve"], &mut found)?;
    println!("{found:?} {} {}", SHARED.insert(1)?, SHARED.contains(1));
    Ok(())
}

fn main() -> Result<(), Error> {
    traits();
    names();
    sizing()?;
    hashing()?;
    each_kind()?;
    whole_lists()?;
    fixed_filters()?;
    guard()?;
    concurrent()
}
