//! Making and opening filters of any kind and hash, or of those that a type names.

use core::marker::PhantomData;

use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
#[cfg(feature = "alloc")]
use crate::base::heap::Heap;
use crate::base::storage::{Borrowed, StorageMut, View};
use crate::base::types::{self, HashType, KindType};
use crate::filter::Filter;
use crate::filter::open::{Body, TypedDraft, open};
use crate::format::header::Header;
use crate::hash::{Hasher, Secret};
use crate::kinds::dispatch;

/// The constructors of filters whose kind and hash are part of their type. Each does what its
/// namesake on [`Filter`] does, and refuses another kind or hash with an error that names both.
/// [`into_typed`](Filter::into_typed) serves the other constructors.
///
/// A typed filter links that kind and hash alone, and its single calls are inlined:
///
/// ```
/// use bloomwire::{Filter, Typed, hash::Mix64, kinds::Blocked};
///
/// let mut ids = Typed::<Blocked, Mix64>::new(1000, 0.01)?;
/// ids.insert(1815)?;
/// let any: Filter = ids.into_dynamic();
/// assert!(any.into_typed::<Blocked, Mix64>()?.contains(1815));
/// # Ok::<(), bloomwire::Error>(())
/// ```
///
/// What the kind cannot do does not compile:
///
/// ```compile_fail,E0599
/// # use bloomwire::{Typed, hash::Mix64, kinds::Blocked};
/// Typed::<Blocked, Mix64>::new(1000, 0.01).unwrap().remove(1815);
/// ```
#[derive(Debug)]
pub struct Typed<K, H>(PhantomData<(K, H)>);

impl<K: KindType, H: HashType> Typed<K, H> {
    /// As [`Filter::new`].
    #[cfg(feature = "alloc")]
    #[expect(clippy::new_ret_no_self, reason = "this type only names constructors")]
    pub fn new(keys: u64, rate: f64) -> Result<Filter<Heap, K, H>> {
        let mut sizing = crate::base::sizing::Sizing::new().keys(keys).rate(rate);
        sizing.kind = K::FIXED;
        Self::create(
            sizing.plan()?,
            Hasher::new(H::FIXED.unwrap_or_default()).with_verbatim(H::VERBATIM),
        )
    }

    /// As [`Filter::create`].
    #[cfg(feature = "alloc")]
    pub fn create(geometry: Geometry, hasher: Hasher) -> Result<Filter<Heap, K, H>> {
        if H::BLOCKLISTS && hasher.is_blocklist() {
            let geometry = geometry.for_key_type(hasher.key_type)?;
            return Self::create_blocklist(geometry, hasher);
        }
        let heap = Heap::zeroed(Self::memory(&geometry, &hasher)?)?;
        Self::start(geometry, hasher, heap)
    }

    /// As [`Filter::init`].
    pub fn init(
        geometry: Geometry,
        hasher: Hasher,
        buffer: &mut [u8],
    ) -> Result<Filter<Borrowed<'_>, K, H>> {
        Self::in_storage(
            geometry,
            hasher,
            Borrowed {
                buffer,
                len: 0,
                metadata: &[],
            },
        )
    }

    pub(super) fn in_storage<S: StorageMut>(
        geometry: Geometry,
        hasher: Hasher,
        mut storage: S,
    ) -> Result<Filter<S, K, H>> {
        let len = Self::memory(&geometry, &hasher)?;
        if H::BLOCKLISTS {
            hasher.check_tableless()?;
        }
        storage.resize(0).and_then(|()| storage.resize(len))?;
        Self::start(geometry, hasher, storage)
    }

    /// The bytes that an empty filter needs, if it can be of this type.
    #[inline(always)]
    pub(crate) const fn memory(geometry: &Geometry, hasher: &Hasher) -> Result<usize> {
        attempt!(types::check::<K, H>(
            geometry.kind,
            hasher.function,
            hasher.needs()
        ));
        attempt!(hasher.check());
        geometry.memory(types::kind::<K>(geometry.kind))
    }

    pub(super) fn start<S: StorageMut>(
        geometry: Geometry,
        hasher: Hasher,
        mut storage: S,
    ) -> Result<Filter<S, K, H>> {
        dispatch::start(
            types::kind::<K>(geometry.kind),
            &geometry,
            storage.payload_mut(),
        )?;
        Ok(Filter::assemble(geometry, hasher, storage))
    }

    /// As [`Filter::view`].
    #[inline]
    pub fn view<'a>(file: &'a [u8], secret: Option<&Secret>) -> Result<Filter<View<'a>, K, H>> {
        Filter::open(file, secret, |header| Body::of(header, file, true))
    }

    /// As [`Filter::resume`].
    pub fn resume<'a>(
        buffer: &'a mut [u8],
        secret: Option<&Secret>,
    ) -> Result<Filter<Borrowed<'a>, K, H>> {
        let (header, _) = open(buffer, secret, TypedDraft::<K, H>::hold, |header| {
            Body::of(header, buffer, true)
        })?;
        let (front, buffer) = buffer
            .split_at_mut_checked(header.payload_start())
            .ok_or(Error::Truncated)?;
        let metadata = front.get(Header::BYTES..Header::BYTES + usize::from(header.metadata_len));
        let storage = Borrowed {
            buffer,
            len: header.payload_len as usize,
            metadata: metadata.ok_or(Error::Truncated)?,
        };
        Ok(Filter::assemble(header.geometry, header.hasher, storage))
    }
}
