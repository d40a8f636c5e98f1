//! Making and opening filters of any kind and hash, or of those that a type names.

use core::marker::PhantomData;

use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
#[cfg(feature = "alloc")]
use crate::base::heap::Heap;
use crate::base::storage::{Borrowed, Fixed, StorageMut, View};
use crate::base::types::{self, HashType, KindType};
use crate::filter::Filter;
use crate::format::header::Header;
use crate::hash::{Hasher, Secret};
use crate::kinds::dispatch;

/// The constructors of filters whose kind and hash are part of their type. Each does what its
/// namesake on [`Filter`] does, and refuses another kind or hash with an error that names both.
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
        Self::create(sizing.plan()?, Hasher::new(H::FIXED.unwrap_or_default()))
    }

    /// As [`Filter::from_keys`].
    #[cfg(feature = "alloc")]
    pub fn from_keys(
        keys: impl IntoIterator<Item: crate::hash::Key, IntoIter: ExactSizeIterator>,
        rate: f64,
    ) -> Result<Filter<Heap, K, H>>
    where
        K: types::Insert,
    {
        let keys = keys.into_iter();
        let mut filter = Self::new(keys.len() as u64, rate)?;
        filter.try_extend(keys).map(|()| filter)
    }

    /// As [`Filter::create`].
    #[cfg(feature = "alloc")]
    pub fn create(geometry: Geometry, hasher: Hasher) -> Result<Filter<Heap, K, H>> {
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

    /// As [`Filter::in_storage`].
    pub fn in_storage<S: StorageMut>(
        geometry: Geometry,
        hasher: Hasher,
        mut storage: S,
    ) -> Result<Filter<S, K, H>> {
        let len = Self::memory(&geometry, &hasher)?;
        storage.resize(0).and_then(|()| storage.resize(len))?;
        Self::start(geometry, hasher, storage)
    }

    /// As [`Filter::fixed`].
    pub const fn fixed<const N: usize>(
        geometry: Geometry,
        hasher: Hasher,
    ) -> Result<Filter<Fixed<N>, K, H>> {
        let len = attempt!(Self::memory(&geometry, &hasher));
        if len > N {
            return Err(Error::BufferTooSmall);
        }
        let mut storage = Fixed {
            buffer: [0; N],
            len,
            metadata: &[],
        };
        attempt!(dispatch::start(
            types::kind::<K>(geometry.kind),
            &geometry,
            &mut storage.buffer
        ));
        Ok(Filter::undetected(geometry, hasher, storage))
    }

    /// The bytes that an empty filter needs, if it can be of this type.
    #[inline(always)]
    pub(crate) const fn memory(geometry: &Geometry, hasher: &Hasher) -> Result<usize> {
        attempt!(types::check::<K, H>(geometry.kind, hasher.function));
        attempt!(hasher.check());
        geometry.memory(types::kind::<K>(geometry.kind))
    }

    fn start<S: StorageMut>(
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
        let (header, body) = Header::open::<K, H>(file, secret, true)?;
        Ok(Filter::assemble(header.geometry, header.hasher, body))
    }

    /// As [`Filter::view_unverified`].
    pub fn view_unverified<'a>(
        file: &'a [u8],
        secret: Option<&Secret>,
    ) -> Result<Filter<View<'a>, K, H>> {
        let (header, body) = Header::open::<K, H>(file, secret, false)?;
        Ok(Filter::assemble(header.geometry, header.hasher, body))
    }

    /// As [`Filter::view_payload`].
    pub fn view_payload(
        geometry: Geometry,
        hasher: Hasher,
        payload: &[u8],
    ) -> Result<Filter<View<'_>, K, H>> {
        types::check::<K, H>(geometry.kind, hasher.function).and_then(|()| hasher.check())?;
        dispatch::validate(types::kind::<K>(geometry.kind), &geometry, &mut { payload })?;
        Ok(Filter::assemble(
            geometry,
            hasher,
            View {
                payload,
                metadata: &[],
            },
        ))
    }

    /// As [`Filter::resume`].
    pub fn resume<'a>(
        buffer: &'a mut [u8],
        secret: Option<&Secret>,
    ) -> Result<Filter<Borrowed<'a>, K, H>> {
        let (header, _) = Header::open::<K, H>(buffer, secret, true)?;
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

    /// As [`Filter::from_bytes`].
    #[cfg(feature = "alloc")]
    pub fn from_bytes(file: &[u8], secret: Option<&Secret>) -> Result<Filter<Heap, K, H>> {
        Self::view(file, secret)?.to_heap()
    }
}
