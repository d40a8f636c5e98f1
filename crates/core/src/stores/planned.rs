//! Filters whose whole plan is in their type.

use core::fmt;
use core::marker::PhantomData;

use crate::base::error::Result;
use crate::base::geometry::Geometry;
use crate::base::storage::{Borrowed, View};
use crate::base::types::{HashType, Insert, KindType};
use crate::filter::Filter;
use crate::filter::typed::Typed;
use crate::hash::{Hasher, Key};
use crate::kinds::dispatch;
use crate::kinds::planning::plan;

/// The memory of a filter that is planned at compile time: see [`planned!`](crate::planned).
///
/// An empty one is all zeros, so in a `static` it lies in `.bss` and costs no flash.
#[derive(Clone)]
#[cfg_attr(not(target_os = "none"), repr(C, align(64)))]
pub struct Planned<K, H, const KEYS: u64, const RATE: u64, const N: usize> {
    payload: [u8; N],
    hasher: Chosen,
    types: PhantomData<(K, H)>,
}

/// An `Option` whose `None` is certain to be zeros.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Chosen {
    Default = 0,
    Own(Hasher),
}

impl<K: KindType, H: HashType, const KEYS: u64, const RATE: u64, const N: usize>
    Planned<K, H, KEYS, RATE, N>
{
    const HASHER: Hasher =
        Hasher::new(H::FIXED.expect("name a hash function")).with_verbatim(H::VERBATIM);
    const GEOMETRY: Geometry = {
        let kind = K::FIXED.expect("name a kind");
        let geometry = expect!(plan(kind, KEYS, f64::from_bits(RATE)));
        let zeros = dispatch::start(kind, &geometry, &mut []).is_ok();
        assert!(
            zeros,
            "an empty filter of this kind is not zeros: use `fixed!`"
        );
        assert!(
            geometry.bytes() == N as u64,
            "use `planned!` to name this type"
        );
        geometry
    };

    /// An empty filter with seed 0, no secret and no key rules.
    pub const fn new() -> Self {
        let _ = Self::GEOMETRY;
        Self {
            payload: [0; N],
            hasher: Chosen::Default,
            types: PhantomData,
        }
    }

    /// Forgets every key, and takes a hasher, such as one with the device's secret.
    pub fn reset(&mut self, hasher: Hasher) -> Result<()> {
        Typed::<K, H>::memory(&Self::GEOMETRY, &hasher)?;
        self.payload.fill(0);
        self.hasher = Chosen::Own(hasher);
        Ok(())
    }

    #[inline(always)]
    fn hasher(&self) -> Hasher {
        match self.hasher {
            Chosen::Default => Self::HASHER,
            Chosen::Own(hasher) => hasher,
        }
    }

    /// The filter, to query, estimate or save.
    #[inline(always)]
    pub fn filter(&self) -> Filter<View<'_>, K, H> {
        Filter::assemble(
            Self::GEOMETRY,
            self.hasher(),
            View {
                payload: &self.payload,
                metadata: &[],
            },
        )
    }

    /// Lends the filter to `change`, for a call that keeps its size and hasher.
    #[inline(always)]
    fn change<T>(&mut self, change: impl FnOnce(&mut Filter<Borrowed<'_>, K, H>) -> T) -> T {
        let hasher = self.hasher();
        let storage = Borrowed {
            buffer: &mut self.payload,
            len: N,
            metadata: &[],
        };
        change(&mut Filter::assemble(Self::GEOMETRY, hasher, storage))
    }

    /// As [`Filter::contains`].
    #[inline]
    #[must_use]
    pub fn contains(&self, key: impl Key) -> bool {
        self.filter().contains(key)
    }

    /// As [`Filter::clear`].
    pub fn clear(&mut self) {
        self.change(|filter| filter.clear());
    }
}

/// Passes calls on to the filter, for kinds with an ability.
macro_rules! lend {
    ($($Ability:path: $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        impl<K: $Ability, H: HashType, const KEYS: u64, const RATE: u64, const N: usize> Planned<K, H, KEYS, RATE, N> {
            #[doc = concat!("As [`Filter::", stringify!($name), "`].")]
            #[inline]
            pub fn $name(&mut self $(, $argument: $type)*) -> Result<$output> {
                self.change(|filter| filter.$name($($argument),*))
            }
        }
    )*};
}

lend! {
    Insert: insert(key: impl Key) -> bool;
    Insert: insert_batch(keys: &(impl crate::batch::keys::Keys + ?Sized)) -> ();
    crate::base::types::Remove: remove(key: impl Key) -> bool;
    crate::base::types::Merge: union(other: &Filter<impl crate::base::storage::Storage, K, H>) -> ();
    crate::base::types::Turn: turn() -> ();
    crate::base::types::Expire: start_clock(duration: u64, now: u64) -> ();
    crate::base::types::Expire: advance(now: u64) -> bool;
    crate::base::types::Expire: advance_tick(tick: u32) -> bool;
}

impl<K: KindType, H: HashType, const KEYS: u64, const RATE: u64, const N: usize> Default
    for Planned<K, H, KEYS, RATE, N>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<K: KindType, H: HashType, const KEYS: u64, const RATE: u64, const N: usize> fmt::Debug
    for Planned<K, H, KEYS, RATE, N>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.filter().fmt(f)
    }
}
