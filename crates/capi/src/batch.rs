//! Many keys in one call.

use core::ffi::c_void;
use core::ptr::null;

use bloomwire::{Error, FixedKeys, Key, OffsetKeys};

use crate::digest::bloomwire_digest;
use crate::handle::{bloomwire_filter, readable, writable};
use crate::pointers::{bytes, filled, input, items};
use crate::status::{Outcome, bloomwire_status, run};

/// `data` is `count` values of `uint64_t` or `int64_t`.
pub const BLOOMWIRE_KEYS_U64: u32 = 1;
/// `data` is `count` keys of `len` bytes each, end to end. `len` is not 0.
pub const BLOOMWIRE_KEYS_FIXED: u32 = 2;
/// `data` is `len` bytes, and `offsets` is `count + 1` rising `uint32_t` places in it, as in Arrow.
pub const BLOOMWIRE_KEYS_OFFSETS32: u32 = 3;
/// The same with `uint64_t` offsets.
pub const BLOOMWIRE_KEYS_OFFSETS64: u32 = 4;
/// `data` is `count` values of `bloomwire_slice`.
pub const BLOOMWIRE_KEYS_SLICES: u32 = 5;
/// `data` is `count` values of `bloomwire_digest`.
pub const BLOOMWIRE_KEYS_DIGESTS: u32 = 6;

/// A batch of keys, which the `bloomwire_keys_` functions describe for you.
#[repr(C)]
pub struct bloomwire_keys {
    /// A `BLOOMWIRE_KEYS_` value, which says what the other fields hold.
    pub layout: u32,
    pub count: usize,
    pub data: *const c_void,
    pub len: usize,
    pub offsets: *const c_void,
}

/// Some bytes.
#[repr(C)]
pub struct bloomwire_slice {
    pub data: *const c_void,
    pub len: usize,
}

/// A slice that `slices` has checked.
#[repr(transparent)]
pub(crate) struct Checked(bloomwire_slice);

impl AsRef<[u8]> for Checked {
    #[inline(always)]
    fn as_ref(&self) -> &[u8] {
        // SAFETY: only `slices` makes these, under its caller's promise.
        unsafe { bytes(self.0.data, self.0.len) }.unwrap_or_default()
    }
}

impl Key for Checked {
    #[inline(always)]
    fn key_bytes(&self) -> impl AsRef<[u8]> {
        self.as_ref()
    }
}

pub(crate) unsafe fn slices<'a>(
    slices: *const bloomwire_slice,
    count: usize,
) -> Outcome<&'a [Checked]> {
    // SAFETY: the caller's promise is passed on, and `Checked` has a slice's layout.
    unsafe {
        items(slices, count)?
            .iter()
            .try_for_each(|slice| bytes(slice.data, slice.len).map(drop))?;
        items(slices.cast(), count)
    }
}

impl bloomwire_keys {
    fn new(
        layout: u32,
        count: usize,
        data: *const c_void,
        len: usize,
        offsets: *const c_void,
    ) -> Self {
        Self {
            layout,
            count,
            data,
            len,
            offsets,
        }
    }

    pub(crate) unsafe fn fixed<'a>(&self) -> Outcome<FixedKeys<'a>> {
        let len = self
            .count
            .checked_mul(self.len)
            .ok_or(Error::InvalidBatch)?;
        // SAFETY: the caller's promise is passed on.
        Ok(FixedKeys::new(unsafe { bytes(self.data, len) }?, self.len)?)
    }

    pub(crate) unsafe fn offsets<'a, O: Copy + TryInto<usize>>(
        &self,
    ) -> Outcome<OffsetKeys<'a, O>> {
        let offsets = if self.count == 0 {
            0
        } else {
            self.count.saturating_add(1)
        };
        // SAFETY: the caller's promise is passed on.
        Ok(unsafe {
            OffsetKeys::new(
                bytes(self.data, self.len)?,
                items(self.offsets.cast(), offsets)?,
            )
        }?)
    }
}

/// Evaluates `$body` with the core's view of a `bloomwire_keys`, in an `unsafe` block.
macro_rules! with_keys {
    ($batch:expr, |$keys:ident| $body:expr) => {{
        use $crate::{batch::*, pointers::items};
        let batch = $batch;
        match batch.layout {
            BLOOMWIRE_KEYS_U64 => {
                items(batch.data.cast::<u64>(), batch.count).and_then(|$keys| $body)
            }
            BLOOMWIRE_KEYS_FIXED => batch.fixed().and_then(|ref $keys| $body),
            BLOOMWIRE_KEYS_OFFSETS32 => batch.offsets::<u32>().and_then(|ref $keys| $body),
            BLOOMWIRE_KEYS_OFFSETS64 => batch.offsets::<u64>().and_then(|ref $keys| $body),
            BLOOMWIRE_KEYS_SLICES => slices(batch.data.cast(), batch.count).and_then(|$keys| $body),
            BLOOMWIRE_KEYS_DIGESTS => {
                items(batch.data.cast::<bloomwire::Digest>(), batch.count).and_then(|$keys| $body)
            }
            _ => Err($crate::status::Failure::ARGUMENT),
        }
    }};
}
pub(crate) use with_keys;

/// A batch's results, each `BLOOMWIRE_MAYBE` until it is known.
pub(crate) unsafe fn maybes<'a>(
    results: *mut u8,
    keys: &bloomwire_keys,
) -> Outcome<&'a mut [bool]> {
    // SAFETY: the caller's promise is passed on; `true` is the byte 1.
    unsafe { filled(results.cast(), keys.count, true) }
}

/// Integer keys.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_keys_u64(keys: *const u64, count: usize) -> bloomwire_keys {
    bloomwire_keys::new(BLOOMWIRE_KEYS_U64, count, keys.cast(), 0, null())
}

/// Keys of `width` bytes each, end to end.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_keys_fixed(
    data: *const c_void,
    width: usize,
    count: usize,
) -> bloomwire_keys {
    bloomwire_keys::new(BLOOMWIRE_KEYS_FIXED, count, data, width, null())
}

/// Keys in `len` bytes, where key i runs from `offsets[i]` to `offsets[i + 1]`.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_keys_offsets32(
    data: *const c_void,
    len: usize,
    offsets: *const u32,
    count: usize,
) -> bloomwire_keys {
    bloomwire_keys::new(BLOOMWIRE_KEYS_OFFSETS32, count, data, len, offsets.cast())
}

/// The same with 64-bit offsets.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_keys_offsets64(
    data: *const c_void,
    len: usize,
    offsets: *const u64,
    count: usize,
) -> bloomwire_keys {
    bloomwire_keys::new(BLOOMWIRE_KEYS_OFFSETS64, count, data, len, offsets.cast())
}

/// Keys anywhere in memory.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_keys_slices(
    keys: *const bloomwire_slice,
    count: usize,
) -> bloomwire_keys {
    bloomwire_keys::new(BLOOMWIRE_KEYS_SLICES, count, keys.cast(), 0, null())
}

/// Keys that are hashed already.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_keys_digests(
    digests: *const bloomwire_digest,
    count: usize,
) -> bloomwire_keys {
    bloomwire_keys::new(BLOOMWIRE_KEYS_DIGESTS, count, digests.cast(), 0, null())
}

/// `bloomwire_contains` for each key, and much faster. Each of the `keys->count` results becomes
/// `BLOOMWIRE_ABSENT` or `BLOOMWIRE_MAYBE`. After an error all are `BLOOMWIRE_MAYBE`, unless `keys`
/// is NULL. The batch calls link every kind and hash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_contains_batch(
    filter: *const bloomwire_filter,
    keys: *const bloomwire_keys,
    results: *mut u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let results = maybes(results, input(keys)?)?;
        let filter = readable(filter)?;
        with_keys!(input(keys)?, |keys| Ok(
            filter.contains_batch(keys, results)?
        ))
    })
}

/// `bloomwire_insert` for each key in turn, and much faster. `results` is NULL, or gets what each
/// insert returns; a key that was not inserted reads `BLOOMWIRE_MAYBE`. If the filter has no
/// room for a key, those before it stay inserted. With `results`, it stops with
/// `BLOOMWIRE_ERROR_OVERFULL` before the rate doubles, since new keys would be called repeats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_insert_batch(
    filter: *mut bloomwire_filter,
    keys: *const bloomwire_keys,
    results: *mut u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let keys = input(keys)?;
        if results.is_null() {
            let filter = writable(filter)?;
            return with_keys!(keys, |keys| Ok(filter.insert_batch(keys)?));
        }
        let results = maybes(results, keys)?;
        let filter = writable(filter)?;
        with_keys!(keys, |keys| {
            let outcome = filter.insert_batch_reporting(keys, results);
            results.iter_mut().for_each(|new| *new = !*new);
            Ok(outcome?)
        })
    })
}
