//! Whole single calls, each compiled for one hash function and one kernel, so that the hash and the
//! usual filter's probe are one piece of code. Small targets have no room for these.

use core::marker::PhantomData;

use super::{Backing, Erased, Status};
use crate::arch::{Backend, Job, Kernel};
use crate::base::types::{AnyHash, HashType};
use crate::filter::Route;
use crate::hash::{Digest, Key};

pub(super) struct Whole<S: 'static> {
    pub(super) contains: fn(&Erased<S>, &[u8]) -> Status,
    pub(super) contains_u64: fn(&Erased<S>, u64) -> Status,
    pub(super) insert: fn(&mut Erased<S>, &[u8]) -> Status,
    pub(super) insert_u64: fn(&mut Erased<S>, u64) -> Status,
}

impl<S: Backing> Whole<S> {
    pub(super) const fn of<H: HashType>() -> Self {
        Self {
            contains: |erased, key| erased.contains_with::<H>(key),
            contains_u64: |erased, key| erased.contains_with::<H>(key),
            insert: |erased, key| erased.insert_with::<H>(key),
            insert_u64: |erased, key| erased.insert_with::<H>(key),
        }
    }
}

impl<S: Backing> Erased<S> {
    /// It was chosen on opening. To look it up here would make each call save registers.
    #[inline(always)]
    fn kernel(&self) -> Kernel {
        self.filter.kernel.unwrap_or(Kernel::SCALAR)
    }

    #[inline(always)]
    fn contains_with<H: HashType>(&self, key: impl Key) -> Status {
        self.kernel().run(Call(self, key, PhantomData::<H>))
    }

    #[inline(always)]
    fn insert_with<H: HashType>(&mut self, key: impl Key) -> Status {
        self.kernel().run(Call(self, key, PhantomData::<H>))
    }

    /// The digest of a key that no rule applies to. `H` is the filter's hash function.
    #[inline(always)]
    fn plain_digest<H: HashType>(&self, key: &impl Key) -> Option<Digest> {
        if self.filter.route == Route::General {
            return None;
        }
        (self.filter.hasher).digest_plain::<AnyHash, _>(H::FIXED?, key)
    }
}

/// A query of a filter that is borrowed, or an insert into one that may change.
struct Call<E, K, H>(E, K, PhantomData<H>);

impl<S: Backing, K: Key, H: HashType> Job for Call<&Erased<S>, K, H> {
    type Output = Status;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Status {
        let Self(erased, key, _) = self;
        let Some(digest) = erased.plain_digest::<H>(&key) else {
            return erased.contains_any(key);
        };
        if erased.filter.route == Route::Usual
            && let Some(probe) = erased.filter.usual_query(digest)
        {
            return probe.run(cpu).into();
        }
        (erased.kind.contains)(&erased.filter, digest)
    }
}

impl<S: Backing, K: Key, H: HashType> Job for Call<&mut Erased<S>, K, H> {
    type Output = Status;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Status {
        let Self(erased, key, _) = self;
        let Some(digest) = erased.plain_digest::<H>(&key) else {
            return erased.insert_any(key);
        };
        if erased.filter.route == Route::Usual
            && let Some(probe) = erased.filter.usual_insert(digest)
        {
            return (!probe.run(cpu)).into();
        }
        (erased.kind.insert)(&mut erased.filter, digest)
    }
}
