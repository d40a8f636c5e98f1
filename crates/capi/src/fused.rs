//! Single calls on a blocked filter that keeps keys as they are: one function for each hash and
//! kernel, chosen when the handle is opened. Other kinds spend their time on memory instead.

use core::marker::PhantomData;

use bloomwire::hash::HashType;
use bloomwire::raw::{Backend, Job, Writable, line_index, with_hashes};
use bloomwire::{Digest, Error, HashFunction, Hasher, Kind};

use crate::handle::{Fused, Open};
use crate::status::{Failure, Outcome, bloomwire_status, run};

/// A call on a handle that `Open::get` has checked, with a key that `bytes` has.
struct Call<Handle, Key, H>(Handle, Key, PhantomData<H>);

impl<Handle, Key, H> From<(Handle, Key)> for Call<Handle, Key, H> {
    #[inline(always)]
    fn from((handle, key): (Handle, Key)) -> Self {
        Self(handle, key, PhantomData)
    }
}

trait Key: Copy {
    fn digest<H: HashType>(self, hasher: &Hasher) -> Outcome<Digest>;
}

impl Key for *const [u8] {
    #[inline(always)]
    fn digest<H: HashType>(self, hasher: &Hasher) -> Outcome<Digest> {
        // SAFETY: whoever calls through `Fused` passes a slice.
        let key = unsafe { &*self };
        hasher
            .digest_plain(function::<H>(), &key)
            .map_or_else(|| slowly(hasher, key), Ok)
    }
}

impl Key for u64 {
    #[inline(always)]
    fn digest<H: HashType>(self, hasher: &Hasher) -> Outcome<Digest> {
        hasher
            .digest_plain(function::<H>(), &self)
            .map_or_else(|| slowly(hasher, self), Ok)
    }
}

#[cold]
#[inline(never)]
fn slowly(hasher: &Hasher, key: impl bloomwire::Key) -> Outcome<Digest> {
    Ok(hasher.digest(key)?)
}

#[inline(always)]
fn function<H: HashType>() -> HashFunction {
    H::FIXED.unwrap_or_default()
}

#[inline(always)]
fn contains(cpu: impl Backend, open: &Open, digest: Digest, hashes: u8) -> Outcome<bool> {
    let lines = open.filter.payload().as_chunks().0;
    let line = &lines[line_index(digest, lines.len()).ok_or(Error::Truncated)?];
    Ok(with_hashes!(hashes, |k| cpu.contains(line, digest, k)))
}

impl<K: Key, H: HashType> Job for Call<*const Open, K, H> {
    type Output = bloomwire_status;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> bloomwire_status {
        // SAFETY: whoever calls through `Fused` passes an open handle.
        let open = unsafe { &*self.0 };
        let (hasher, hashes) = (open.filter.hasher(), open.filter.geometry().hashes());
        run(
            #[inline(always)]
            || contains(cpu, open, self.1.digest::<H>(hasher)?, hashes),
        )
    }
}

impl<K: Key, H: HashType> Job for Call<*mut Open, K, H> {
    type Output = bloomwire_status;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> bloomwire_status {
        // SAFETY: whoever calls through `Fused` passes an open handle that nothing else uses.
        let Open { filter, insert, .. } = unsafe { &mut *self.0 };
        run(
            #[inline(always)]
            || {
                let (digest, hashes) = (
                    self.1.digest::<H>(filter.hasher())?,
                    filter.geometry().hashes(),
                );
                insert.ok_or(Failure::READ_ONLY)?;
                let lines = filter.storage_mut().payload_mut().as_chunks_mut().0;
                let line = &mut lines[line_index(digest, lines.len()).ok_or(Error::Truncated)?];
                Ok(!with_hashes!(hashes, |k| cpu.insert(line, digest, k)))
            },
        )
    }
}

fn choose<B: Backend, H: HashType>(open: &mut Open, _proof: B) {
    open.contains_u64 = B::enter::<_, _, Call<*const Open, u64, H>>;
    open.fused = Some(&Fused {
        contains: B::enter::<_, _, Call<*const Open, *const [u8], H>>,
        insert: B::enter::<_, _, Call<*mut Open, *const [u8], H>>,
        insert_u64: B::enter::<_, _, Call<*mut Open, u64, H>>,
    });
}

macro_rules! choose {
    ([$open:ident, $cpu:ident] $($(#[$doc:meta])* $code:literal $Hash:ident $name:literal $module:ident,)*) => {
        $(if $open.filter.hasher().hash() == HashFunction::$Hash {
            choose::<_, bloomwire::hash::$Hash>($open, $cpu);
        })*
    };
}

impl Job for &mut Open {
    type Output = ();

    fn run(self, cpu: impl Backend) {
        let open = self;
        bloomwire::each_hash!(choose, open, cpu);
    }
}

impl Open {
    /// Takes the functions for the filter's hash and kernel, if it has any. This links them all.
    #[inline]
    pub(crate) fn fuse(&mut self) {
        let filter = &self.filter;
        let blocked = filter.geometry().kind() == Kind::Blocked && !filter.payload().is_empty();
        if blocked && filter.hasher().is_plain() {
            filter.kernel().run(self);
        }
    }
}
