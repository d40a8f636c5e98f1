//! What a `bloomwire_filter` holds.

use bloomwire::{Digest, Error, Filter, raw};

use crate::memory::Memory;
use crate::parts::{Contains, Insert, Parts};
use crate::pointers::Resident;
use crate::status::{Failure, Outcome, bloomwire_status};

/// A filter of any kind. Its contents are private.
#[repr(C, align(8))]
pub struct bloomwire_filter {
    opaque: [u64; 24],
}

/// A single probe goes through these pointers, so firmware links only those that it stored.
#[repr(C)]
pub(crate) struct Open {
    pub(crate) hash: raw::Hash,
    pub(crate) contains: Contains,
    /// None if the filter is read-only.
    pub(crate) insert: Option<Insert>,
    pub(crate) filter: Filter<Memory>,
    #[cfg(target_pointer_width = "64")]
    pub(crate) fused: Option<&'static Fused>,
    /// Like those in `Fused`, but always there, and one step nearer.
    #[cfg(target_pointer_width = "64")]
    pub(crate) contains_u64: unsafe fn(*const Open, u64) -> bloomwire_status,
}

/// Whole single calls, compiled for a kernel that this CPU has. Each takes an open handle.
#[cfg(target_pointer_width = "64")]
pub(crate) struct Fused {
    pub(crate) contains: unsafe fn(*const Open, *const [u8]) -> bloomwire_status,
    pub(crate) insert: unsafe fn(*mut Open, *const [u8]) -> bloomwire_status,
    pub(crate) insert_u64: unsafe fn(*mut Open, u64) -> bloomwire_status,
}

impl Resident for Open {
    type Handle = bloomwire_filter;
    const TAG: usize = 0xb1;
}

impl Open {
    #[inline(always)]
    pub(crate) fn with(parts: Parts<'_>, filter: Filter<Memory>, writable: bool) -> Self {
        Self {
            hash: parts.hash.hash,
            contains: parts.kind.contains,
            insert: writable.then_some(parts.kind.insert),
            filter,
            #[cfg(target_pointer_width = "64")]
            fused: None,
            #[cfg(target_pointer_width = "64")]
            contains_u64: |open, key| {
                // SAFETY: whoever calls this passes an open handle.
                crate::status::run(|| unsafe { &*open }.contains_u64(key))
            },
        }
    }

    #[inline(always)]
    pub(crate) fn digest(&self, key: &[u8]) -> Outcome<Digest> {
        Ok((self.filter.hasher()).digest_by(self.hash, raw::Form::Bytes, key)?)
    }

    #[inline(always)]
    pub(crate) fn digest_u64(&self, key: u64) -> Outcome<Digest> {
        let hasher = self.filter.hasher();
        hasher.check_form(raw::Form::Word)?;
        Ok(hasher.digest_by(self.hash, raw::Form::Word, &key.to_le_bytes())?)
    }

    #[inline(always)]
    pub(crate) fn contains_u64(&self, key: u64) -> Outcome<bloomwire_status> {
        Ok((self.contains)(&self.filter, self.digest_u64(key)?))
    }

    #[inline(always)]
    pub(crate) fn contains(&self, key: &[u8]) -> Outcome<bloomwire_status> {
        Ok((self.contains)(&self.filter, self.digest(key)?))
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, digest: Digest) -> Outcome<bloomwire_status> {
        let insert = self.insert.ok_or(Failure::READ_ONLY)?;
        self.filter.hasher().admit(false)?;
        Ok(insert(&mut self.filter, digest))
    }

    /// Small targets have no room for fused calls.
    #[cfg(not(target_pointer_width = "64"))]
    pub(crate) fn fuse(&mut self) {}
}

/// The handle's filter, if its bytes are in memory.
#[inline]
pub(crate) unsafe fn readable<'a>(handle: *const bloomwire_filter) -> Outcome<&'a Filter<Memory>> {
    // SAFETY: the caller's promise is passed on.
    let filter = &unsafe { Open::get(handle) }?.filter;
    if filter.storage().device().is_some() {
        Err(Error::Unsupported.into())
    } else {
        Ok(filter)
    }
}

/// The handle's filter, if it may change.
#[inline]
pub(crate) unsafe fn writable<'a>(
    handle: *mut bloomwire_filter,
) -> Outcome<&'a mut Filter<Memory>> {
    // SAFETY: the caller's promise is passed on.
    let open = unsafe { Open::get_mut(handle) }?;
    open.insert
        .map(|_| &mut open.filter)
        .ok_or(Failure::READ_ONLY)
}

/// Releases what the filter owns, ends its borrows and zeroes the handle. NULL and zeroed handles
/// are fine. A filter in your own memory owns nothing, so there this only wipes the secret.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_free(filter: *mut bloomwire_filter) {
    // SAFETY: the header's rules.
    unsafe { Open::free(filter) }
}
