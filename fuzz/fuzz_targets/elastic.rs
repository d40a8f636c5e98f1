//! An elastic filter with some bytes changed behind repaired CRCs, and then any calls on it.

#![no_main]

use arbitrary::Arbitrary;
use bloomwire::{Digest, Error, External, Filter, Hasher, Kernel, Sizing};
use bloomwire_fuzz::{seal, within};

#[derive(Arbitrary, Debug)]
struct Input {
    ceiling_bits: u8,
    rate_bits: u8,
    removable: bool,
    keys: Keys,
    /// Offsets in the file, and the bits to flip there.
    damage: Vec<(u16, u8)>,
    calls: Vec<Call>,
}

/// Digests at even steps, which a small step crowds together and no step repeats.
#[derive(Arbitrary, Debug, Clone, Copy)]
struct Keys(u64, u64, u16);

#[derive(Arbitrary, Debug)]
enum Call {
    Insert(Keys),
    Remove(Keys),
    Union,
    Intersect,
    Fold(u8),
    FoldTo(u16),
}

impl Keys {
    fn each(self) -> impl Iterator<Item = Digest> {
        let nth = move |n: u64| self.0.wrapping_add(self.1.wrapping_mul(n));
        (0..u64::from(self.2 % 600)).map(move |n| Digest::from_bytes(nth(n).to_le_bytes()))
    }
}

fn rate(bits: u8) -> f64 {
    0.9 / (1u64 << (bits % 32)) as f64
}

libfuzzer_sys::fuzz_target!(|input: Input| within(4 << 20, || run(&input)));

fn run(input: &Input) {
    let sizing = Sizing::new()
        .rate(rate(input.rate_bits))
        .removable(input.removable);
    let geometry = sizing
        .max_keys(1 << (input.ceiling_bits % 33))
        .plan()
        .unwrap();
    let mut sound = Filter::create(geometry, Hasher::default()).unwrap();
    let mut held: Vec<_> = input
        .keys
        .each()
        .filter(|key| sound.insert(key).is_ok())
        .collect();
    let mut file = sound.to_bytes().unwrap();
    for &(offset, bits) in &input.damage {
        let len = file.len();
        file[usize::from(offset) % len] ^= bits;
    }
    seal(&mut file);
    let Ok(mut filter) = Filter::from_bytes(&file, None) else {
        return assert!(!input.damage.is_empty());
    };
    agree(&filter, &file, &held);

    // A forged block can give errors and any answers, but only until a rebuild has checked it.
    let mut trusted = input.damage.is_empty();
    held.retain(|_| trusted);
    for call in input.calls.iter().take(12) {
        let before = filter.clone();
        let rebuilt = match *call {
            Call::Insert(keys) => {
                for key in keys.each() {
                    if filter.insert(key).is_ok() {
                        assert!(filter.contains(key));
                        held.extend(trusted.then_some(key));
                    }
                }
                None
            }
            Call::Remove(keys) => {
                for key in keys.each() {
                    if let Some(index) = held.iter().position(|&held| held == key) {
                        let expected = filter.geometry().is_removable().then_some(true);
                        assert_eq!(filter.remove(key), expected.ok_or(Error::NotRemovable));
                        held.swap_remove(index);
                    } else if !trusted {
                        let _ = filter.remove(key);
                    }
                }
                None
            }
            Call::Union => Some(filter.union(&sound)),
            Call::Intersect => Some(filter.intersect(&before)),
            Call::Fold(bits) => Some(filter.fold(rate(bits))),
            Call::FoldTo(bytes) if usize::from(bytes) < filter.payload().len() => {
                Some(filter.fold_to(bytes.into()))
            }
            Call::FoldTo(_) => None,
        };
        match rebuilt {
            Some(Ok(())) => trusted = true,
            Some(Err(error)) => {
                assert!(filter == before && !(trusted && error == Error::Malformed))
            }
            None => {}
        }
        assert!(held.iter().all(|key| filter.contains(key)));
        if trusted {
            assert!(Filter::view(&filter.to_bytes().unwrap(), None).unwrap() == filter);
        }
    }
}

/// Every kernel, the batch call and a callback give one answer, or an error.
fn agree(filter: &Filter, file: &[u8], keys: &[Digest]) {
    let read = |offset: u64, buffer: &mut [u8]| {
        buffer.copy_from_slice(&file[offset as usize..][..buffer.len()]);
        Ok(())
    };
    let mut external = External::open(read, None).unwrap();
    let expected: Vec<_> = keys
        .iter()
        .map(|key| external.contains(key).unwrap_or(true))
        .collect();
    for kernel in Kernel::available() {
        let (mut filter, mut results) = (filter.clone(), vec![false; keys.len()]);
        filter.set_kernel(kernel);
        assert!(
            keys.iter()
                .map(|key| filter.contains(key))
                .eq(expected.iter().copied())
        );
        assert!(filter.contains_batch(keys, &mut results).is_err() || results == expected);
    }
}
