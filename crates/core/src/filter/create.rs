//! Making and opening filters whose kind and hash are chosen at run time.

use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::names::Kind;
use crate::base::storage::{Borrowed, Fixed, Storage, StorageMut, View, Writable};
use crate::filter::Filter;
use crate::filter::open::Body;
use crate::filter::typed::Typed;
use crate::hash::{Hasher, Secret};
use crate::kinds::{Counting, dispatch};
#[cfg(feature = "alloc")]
use crate::{base::heap::Heap, hash::Key};

#[cfg(feature = "alloc")]
impl Filter<Heap> {
    /// An empty filter for `keys` keys at false-positive rate `rate`, with the default kind and
    /// hasher.
    pub fn new(keys: u64, rate: f64) -> Result<Self> {
        Typed::new(keys, rate)
    }

    /// An empty elastic filter, which needs no size. It grows with its keys, and keeps within the
    /// false-positive rate `rate` up to 2^32 of them. [`Sizing`](crate::Sizing) has its options.
    ///
    /// ```
    /// let mut filter = bloomwire::Filter::elastic(0.01)?;
    /// filter.try_extend(0..100_000)?;
    /// filter.fold(0.01)?;
    /// assert!(filter.contains(99_999) && filter.payload().len() < 150_000);
    /// # Ok::<(), bloomwire::Error>(())
    /// ```
    pub fn elastic(rate: f64) -> Result<Self> {
        Self::create(
            crate::base::sizing::Sizing::new().rate(rate).plan()?,
            Hasher::default(),
        )
    }

    /// A filter of these keys, sized for them at false-positive rate `rate`.
    pub fn from_keys(
        keys: impl IntoIterator<Item: Key, IntoIter: ExactSizeIterator>,
        rate: f64,
    ) -> Result<Self> {
        let keys = keys.into_iter();
        let mut filter = Self::new(keys.len() as u64, rate)?;
        filter.try_extend(keys).map(|()| filter)
    }

    /// An empty filter on the heap. One of domains or addresses is made larger than `geometry`, so
    /// that its rate holds for a query that tries every label count or prefix length.
    pub fn create(geometry: Geometry, hasher: Hasher) -> Result<Self> {
        Typed::create(geometry, hasher)
    }

    /// Checks a file and copies it to the heap. Nothing is allocated for a file that is refused.
    pub fn from_bytes(file: &[u8], secret: Option<&Secret>) -> Result<Self> {
        Filter::view(file, secret)?.to_heap()
    }
}

/// What [`bytes!`](crate::bytes) gives for a plan. An error does not compile.
pub const fn fixed_bytes(geometry: Result<Geometry>) -> usize {
    let geometry = expect!(geometry);
    expect!(geometry.memory(geometry.kind))
}

/// What [`fixed!`](crate::fixed) gives for a plan, where `N` is its [`fixed_bytes`].
pub const fn fixed<const N: usize>(geometry: Result<Geometry>, hasher: Hasher) -> Filter<Fixed<N>> {
    let (len, geometry) = (fixed_bytes(geometry), expect!(geometry));
    let mut storage = Fixed {
        buffer: [0; N],
        len,
        metadata: &[],
    };
    assert!(len <= N, "the array is too small for the filter");
    expect!(hasher.check_tableless());
    expect!(dispatch::start(
        geometry.kind,
        &geometry,
        &mut storage.buffer
    ));
    Filter::undetected(geometry, hasher, storage)
}

impl<'a> Filter<Borrowed<'a>> {
    /// An empty filter in the caller's memory, of at least [`Geometry::bytes`] bytes at any
    /// alignment. It is fastest at an address that 64 divides.
    pub fn init(geometry: Geometry, hasher: Hasher, buffer: &'a mut [u8]) -> Result<Self> {
        Typed::init(geometry, hasher, buffer)
    }

    /// Checks the file at the start of `buffer` and goes on with it in place, to take more keys.
    /// The header in the buffer is not kept up to date: save the filter to get a file again.
    pub fn resume(buffer: &'a mut [u8], secret: Option<&Secret>) -> Result<Self> {
        Typed::resume(buffer, secret)
    }
}

impl<'a> Filter<View<'a>> {
    /// Checks a file and queries it in place, at any alignment. Bytes after its end are ignored.
    pub fn view(file: &'a [u8], secret: Option<&Secret>) -> Result<Self> {
        Typed::view(file, secret)
    }

    /// Like [`view`](Self::view), without reading the bits: the payload's CRC is not checked, so
    /// damage there can make a stored key test absent.
    pub fn view_unverified(file: &'a [u8], secret: Option<&Secret>) -> Result<Self> {
        Self::open(file, secret, |header| Body::of(header, file, false))
    }

    /// Queries a bare [`payload`](Filter::payload). Only its length can be checked: with another
    /// geometry or hasher than it was built with, stored keys test absent.
    pub fn view_payload(geometry: Geometry, hasher: Hasher, payload: &'a [u8]) -> Result<Self> {
        hasher.check_tableless()?;
        dispatch::validate(geometry.kind, &geometry, &mut { payload })?;
        Ok(Self::assemble(
            geometry,
            hasher,
            View {
                payload,
                metadata: &[],
            },
        ))
    }
}

impl<S: StorageMut> Filter<S> {
    /// An empty filter in a storage that can change its length, such as a `heapless::Vec<u8, N>`.
    /// What the storage held is lost.
    pub fn in_storage(geometry: Geometry, hasher: Hasher, storage: S) -> Result<Self> {
        Typed::in_storage(geometry, hasher, storage)
    }
}

impl<S: Storage> Filter<S> {
    /// The classic filter that gives this counting filter's answers, in a quarter of the bytes.
    #[cfg(feature = "alloc")]
    pub fn to_classic(&self) -> Result<Filter> {
        let mut classic = Filter::create(self.classic_geometry()?, self.hasher)?;
        classic.set_metadata(self.metadata())?;
        Counting::export(self.payload(), classic.storage.payload_mut());
        Ok(classic)
    }

    /// Like [`to_classic`](Self::to_classic), in the caller's memory and without the metadata.
    pub fn to_classic_in<'a>(&self, buffer: &'a mut [u8]) -> Result<Filter<Borrowed<'a>>> {
        let mut classic = Filter::init(self.classic_geometry()?, self.hasher, buffer)?;
        Counting::export(self.payload(), classic.storage.payload_mut());
        Ok(classic)
    }

    /// The geometry of [`to_classic`](Self::to_classic), which says how much memory it needs.
    pub fn classic_geometry(&self) -> Result<Geometry> {
        if self.geometry.kind != Kind::Counting {
            return Err(Error::Unsupported);
        }
        Ok(Geometry {
            kind: Kind::Classic,
            ..self.geometry
        })
    }
}
