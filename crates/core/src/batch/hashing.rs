//! Hashing a batch's keys side by side.

use crate::arch::{Backend, Job, Kernel};
use crate::hash::function::Function;
use crate::hash::key::Form;
use crate::hash::spelling::{any_may_spell, may_spell, plain_number};
use crate::hash::words::{GROUP, WIDE};
use crate::hash::{Digest, Hasher};

/// The private side of `Keys`.
pub trait Batch {
    const FORM: Form = Form::Bytes;

    fn count(&self) -> usize;

    /// The `N` keys from `start` on, if there are that many.
    fn group<const N: usize>(&self, start: usize) -> Option<[impl AsRef<[u8]>; N]>;

    /// Fills `digests` from the keys at `start`, which have passed `Hasher::check_batch`.
    #[inline]
    fn hash(&self, hasher: &Hasher, kernel: Kernel, start: usize, digests: &mut [Digest]) {
        hash(self, hasher, kernel, start, digests);
    }
}

/// What `Batch::hash` does unless a batch knows better.
#[inline(always)]
pub(super) fn hash<B: Batch + ?Sized>(
    keys: &B,
    hasher: &Hasher,
    kernel: Kernel,
    start: usize,
    digests: &mut [Digest],
) {
    kernel.run(Hashing {
        keys,
        hasher,
        kernel,
        start,
        digests,
    });
}

struct Hashing<'a, B: ?Sized> {
    keys: &'a B,
    hasher: &'a Hasher,
    kernel: Kernel,
    start: usize,
    digests: &'a mut [Digest],
}

impl<B: Batch + ?Sized> Job for Hashing<'_, B> {
    type Output = ();

    #[inline(always)]
    fn run(self, cpu: impl Backend) {
        let Self {
            keys,
            hasher,
            kernel,
            mut start,
            mut digests,
        } = self;
        if B::FORM.is_digest() {
            return each(keys, start, digests, |key, digest| {
                *digest = Digest::from_key(key)
            });
        }
        // NFC leaves ASCII as it is, and only text is worth testing for that.
        let nfc = !B::FORM.is_word()
            && hasher.unicode().is_some()
            && hasher.prefix == 0
            && !hasher.folds_case();
        if WIDE && (hasher.is_plain() || nfc) {
            let (groups, rest) = digests.as_chunks_mut::<GROUP>();
            let (keying, spells) = (hasher.keying, !nfc && !hasher.verbatim());
            // Whether the last group was all numbers, so that this one is likely to be.
            let mut numbers = false;
            with_hash!(hasher.function, |F| for (digests, start) in
                groups.iter_mut().zip((start..).step_by(GROUP))
            {
                if !B::FORM.is_word()
                    && numbers
                    && hash_numbers(keys, hasher, kernel, start, digests)
                {
                    continue;
                }
                let Some(group) = keys.group::<GROUP>(start) else {
                    return;
                };
                // Keys are hashed as they are, and then the few that a rule changes are put right.
                let doubtful = if let Some(hashed) = cpu.hash::<F>(&keying, &group) {
                    *digests = hashed.hashes.map(Digest);
                    spells && any_may_spell(&hashed.heads, B::FORM.is_word())
                } else {
                    let mut doubtful = false;
                    each(
                        keys,
                        start,
                        digests,
                        #[inline(always)]
                        |key, digest| {
                            doubtful |= spells && may_spell(key);
                            *digest = Digest(F::hash(&keying, key));
                        },
                    );
                    doubtful
                };
                numbers = F::KEY_LENGTH == 0
                    && (doubtful || nfc)
                    && put_right(keys, hasher, kernel, start, digests);
            });
            (start, digests) = (start + GROUP * groups.len(), rest);
        }
        each(keys, start, digests, |key, digest| {
            *digest = hasher.digest_checked(B::FORM, key)
        });
    }
}

/// Visits each key from `start` on, with the place for its digest.
#[inline(always)]
fn each<B: Batch + ?Sized>(
    keys: &B,
    start: usize,
    digests: &mut [Digest],
    mut visit: impl FnMut(&[u8], &mut Digest),
) {
    for (at, digest) in (start..).zip(digests) {
        if let Some([key]) = keys.group(at) {
            visit(key.as_ref(), digest);
        }
    }
}

/// Hashes anew the keys of a group that spell a value, or that NFC may change. Says whether they
/// were all numbers.
#[inline(never)]
fn put_right<B: Batch + ?Sized>(
    keys: &B,
    hasher: &Hasher,
    kernel: Kernel,
    start: usize,
    digests: &mut [Digest; GROUP],
) -> bool {
    let nfc = hasher.unicode().is_some();
    // A length rule that the text has passed must not be held against its number.
    if !B::FORM.is_word()
        && !nfc
        && hasher.fits(8)
        && hash_numbers(keys, hasher, kernel, start, digests)
    {
        return true;
    }
    each(keys, start, digests, |key, digest| {
        if if nfc { !key.is_ascii() } else { may_spell(key) } {
            *digest = hasher.digest_checked(B::FORM, key);
        }
    });
    false
}

/// Hashes a group side by side if every key is a plain number's text, as ids are, and says so.
#[inline(never)]
fn hash_numbers<B: Batch + ?Sized>(
    keys: &B,
    hasher: &Hasher,
    kernel: Kernel,
    start: usize,
    digests: &mut [Digest; GROUP],
) -> bool {
    let mut numbers = Numbers([0; GROUP]);
    for (at, number) in (start..).zip(&mut numbers.0) {
        match keys.group(at).and_then(|[key]| plain_number(key.as_ref())) {
            Some(value) => *number = value,
            None => return false,
        }
    }
    numbers.hash(hasher, kernel, 0, digests);
    true
}

struct Numbers([u64; GROUP]);

impl Batch for Numbers {
    const FORM: Form = Form::Word;

    fn count(&self) -> usize {
        GROUP
    }

    #[inline(always)]
    fn group<const N: usize>(&self, start: usize) -> Option<[impl AsRef<[u8]>; N]> {
        Some(
            self.0
                .get(start..)?
                .first_chunk::<N>()?
                .map(u64::to_le_bytes),
        )
    }
}
