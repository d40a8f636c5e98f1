//! A Bloomwire file, as it is and with its checks repaired: opened every way, and then used.

#![no_main]

use std::os::fd::AsRawFd;

use bloomwire::{
    Builder, Error, External, Filter, Hasher, Header, Kernel, Kind, Secret, Stamp, Stamped,
    Storage, StorageMut, plan,
};
use bloomwire_fuzz::{on_disk, seal, within};

const SECRET: Secret = *b"0123456789abcdef";
/// Enough to fill a scalable filter's smallest layer.
const KEYS: usize = 80;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    within(16 * file.len() + (256 << 10), || {
        let opened = open(file, None);
        if let (false, Some((file, secret))) = (opened, repair(file)) {
            open(&file, secret.as_ref());
        }
    });
});

/// Makes the secret's check value and both CRCs right, at the places that docs/reference/format.md gives.
fn repair(file: &[u8]) -> Option<(Vec<u8>, Option<Secret>)> {
    let header: &[u8; 64] = file.first_chunk()?;
    let field = |at: usize, len: usize| {
        let mut bytes = [0; 8];
        bytes[..len].copy_from_slice(&header[at..at + len]);
        u64::from_le_bytes(bytes)
    };
    let mut file = file.to_vec();
    let secret = (header[7] & 1 == 1).then_some(SECRET);
    if let Some(secret) = &secret {
        let hasher = Hasher::default().with_seed(field(48, 8));
        let geometry = const { plan(Kind::Classic, 1, 0.5) }.unwrap();
        let model = Filter::create(geometry, hasher.with_secret(secret).unwrap()).unwrap();
        file[36..40].copy_from_slice(&model.to_bytes().unwrap()[36..40]);
    }
    let stamp = if header[7] & 32 == 0 { 0 } else { 128 };
    let end = 64 + field(22, 2).next_multiple_of(64) + stamp + field(24, 6);
    let end = file.len().min(end as usize);
    seal(&mut file[..end]);
    Some((file, secret))
}

/// Every way to open a file must take it or refuse it alike, and then give the same answers.
fn open(file: &[u8], secret: Option<&Secret>) -> bool {
    let view = Filter::view(file, secret);
    let copied = Filter::from_bytes(file, secret);
    let loaded = on_disk(file, |file| {
        Filter::load(format!("/dev/fd/{}", file.as_raw_fd()), secret)
    });
    let mut shifted = [&[0], file].concat();
    let resumed = Filter::resume(&mut shifted[1..], secret);
    let read = |offset: u64, buffer: &mut [u8]| {
        let rest = file.get(offset as usize..).unwrap_or_default();
        buffer.copy_from_slice(rest.get(..buffer.len()).ok_or(Error::Truncated)?);
        Ok(())
    };
    let external = External::open(read, secret);
    let taken = [
        copied.is_ok(),
        loaded.is_ok(),
        resumed.is_ok(),
        external.is_ok(),
    ];
    assert_eq!(taken, [view.is_ok(); 4], "{view:?}");

    let unverified = Filter::view_unverified(file, secret);
    let Ok(view) = view else {
        if let Ok(damaged) = unverified {
            ask_damaged(&damaged);
            estimate(&damaged);
        }
        return false;
    };
    let (copied, resumed, mut external) = (copied.unwrap(), resumed.unwrap(), external.unwrap());
    assert!(copied == view && loaded.unwrap() == view && resumed == view);
    assert!(unverified.unwrap() == view);
    let header = Header::parse(file).unwrap();
    let stamp = Stamp::of(file).ok().filter(|_| file[7] & 32 != 0);
    let stamp_len = if stamp.is_some() { 128 } else { 0 };
    assert_eq!(header.file_len(), view.file_len() as u64 + stamp_len);
    let numbered = Stamped::read(file)
        .unwrap()
        .with_serial(7)
        .to_bytes()
        .unwrap();
    assert_eq!(Stamp::of(&numbered).unwrap().serial, 7);
    assert!(Filter::view(&numbered, secret).unwrap() == view);

    // Opening does not read these filters' tables through. Their own targets go further.
    if view.hasher().key_type().is_blocklist() || view.geometry().kind() == Kind::Elastic {
        ask_damaged(&view);
        estimate(&view);
        return true;
    }
    let keys = keys(view.hasher());
    let expected = answers(&view, &keys);
    let mut bare = Filter::view_payload(*view.geometry(), *view.hasher(), view.payload()).unwrap();
    for kernel in Kernel::available() {
        bare.set_kernel(kernel);
        assert_eq!(answers(&bare, &keys), expected);
    }
    for (key, &answer) in keys.iter().zip(&expected) {
        assert_eq!(view.contains(&key[..]), answer);
        assert_eq!(external.contains(&key[..]).unwrap(), answer);
    }
    if let Ok(classic) = view.to_classic() {
        assert_eq!(answers(&classic, &keys), expected);
    }
    estimate(&view);
    amend(&view, &keys);

    // The seed is free for the fuzzer to vary, so it also chooses the path.
    let choice = view.hasher().seed();
    if choice & 1 == 0 {
        change(copied, &keys, secret, choice >> 1);
    } else {
        change(resumed, &keys, secret, choice >> 1);
    }
    true
}

fn keys(hasher: &Hasher) -> Vec<Vec<u8>> {
    // Each of these is both an address and a domain name.
    if hasher.key_type().is_blocklist() {
        return Vec::from_iter((0..KEYS).map(|last| format!("192.0.2.{last}").into_bytes()));
    }
    let (count, len) = match usize::from(hasher.key_length()) {
        0 => (KEYS, 5),
        len @ ..=64 => (KEYS, len),
        len => (1, len),
    };
    // A filter of integers refuses 8 digits.
    let bytes = (0..).filter(|byte: &u8| !byte.is_ascii_digit());
    bytes.take(count).map(|byte| vec![byte; len]).collect()
}

fn answers(filter: &Filter<impl Storage>, keys: &[Vec<u8>]) -> Vec<bool> {
    let mut answers = vec![false; keys.len()];
    filter.contains_batch(keys, &mut answers).unwrap();
    answers
}

/// A query may come upon damage, and then no answer is "absent".
fn ask_damaged(filter: &Filter<impl Storage>) {
    let keys = keys(filter.hasher());
    let mut found = vec![false; keys.len()];
    assert!(filter.contains_batch(&keys, &mut found).is_ok() || !found.contains(&false));
}

fn estimate(filter: &Filter<impl Storage>) {
    let geometry = filter.geometry();
    for rate in [
        filter.estimated_rate(),
        geometry.rate_at(geometry.capacity()),
    ] {
        assert!((0.0..=1.0).contains(&rate), "{rate}");
    }
    assert!(filter.estimated_keys() >= 0.0);
    assert!(filter.estimated_intersection(filter).unwrap_or(0.0) >= 0.0);
    filter.is_overfull();
}

/// Whatever an old static filter holds, its next version is exact.
fn amend(old: &Filter<impl Storage>, keys: &[Vec<u8>]) {
    let _ = (old.amendment(), old.is_exact());
    let (members, never) = keys.split_at(keys.len() / 2);
    let built = Builder::amending(old).and_then(|mut builder| {
        builder.insert_batch(members)?;
        builder.exclude_batch(never)?;
        builder.build()
    });
    assert_ne!(built.as_ref().err(), Some(&Error::Malformed));
    if let Ok(new) = built {
        assert!(!answers(&new, members).contains(&false) && !answers(&new, never).contains(&true));
    }
}

/// No change may lose a key that should stay, or make a file that does not open again.
fn change(
    mut filter: Filter<impl StorageMut>,
    keys: &[Vec<u8>],
    secret: Option<&Secret>,
    choice: u64,
) {
    let before = filter.to_heap().unwrap();
    let mut held = answers(&filter, keys);
    let (single, batch) = keys.split_at(keys.len() / 2);
    for (key, held) in single.iter().zip(&mut held) {
        *held |= filter.insert(&key[..]).is_ok();
    }
    if filter.insert_batch(batch).is_ok() {
        held[single.len()..].fill(true);
    }
    let geometry = *filter.geometry();
    if geometry.kind() == Kind::Window {
        held[..keys.len().saturating_sub(geometry.capacity() as usize)].fill(false);
    }
    let check = |filter: &Filter<_>| {
        let saved = filter.to_bytes().unwrap();
        let reopened = Filter::view(&saved, secret).unwrap();
        let answers = answers(&reopened, keys);
        assert!(
            held.iter()
                .zip(answers)
                .all(|(&held, maybe)| maybe || !held)
        );
    };
    check(&filter);
    if filter.union(&before).is_ok() {
        filter.intersect(&filter.to_heap().unwrap()).unwrap();
        check(&filter);
        let _ = match choice & 1 {
            0 => filter.fold_to((choice >> 1) % (geometry.bytes() + 1)),
            _ => filter.fold(f64::from((choice >> 1) as u8) / 255.0),
        };
        check(&filter);
    }
    let _ = filter.start_clock(choice, choice >> 8);
    if let Ok(clock) = filter.clock() {
        let later = clock.now.saturating_add(choice >> 4);
        let foreseen = filter.contains_at(&keys[0][..], later);
        assert_eq!(filter.advance(later), Ok(later > clock.now));
        assert_eq!(foreseen, Ok(filter.contains(&keys[0][..])));
        if later - clock.now <= clock.duration && held[0] && !before.contains(&keys[0][..]) {
            assert_eq!(foreseen, Ok(true));
        }
    }
    if let Ok(count) = filter.count(&keys[0][..]) {
        assert_eq!(filter.remove(&keys[0][..]), Ok(count > 0));
    }
    let _ = filter.turn();
    estimate(&filter);
    filter.clear();
    assert!(!answers(&filter, keys).contains(&true));
}
