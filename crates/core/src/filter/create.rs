//! Making filters, and opening files, in each storage.

use super::Filter;
use crate::header::check_metadata;
use crate::kinds::{self, counting};
use crate::storage::Writable;
use crate::{
    Borrowed, Error, Fixed, Geometry, Hasher, Header, Kind, Result, Secret, Storage, StorageMut,
    View,
};
#[cfg(feature = "alloc")]
use crate::{Heap, plan};

#[cfg(feature = "alloc")]
impl Filter<Heap> {
    /// An empty filter for `keys` keys at false-positive rate `rate`, with the default kind and
    /// hasher.
    pub fn new(keys: u64, rate: f64) -> Result<Self> {
        Self::create(plan(Kind::for_rate(rate), keys, rate)?, Hasher::default())
    }

    /// An empty filter on the heap.
    pub fn create(geometry: Geometry, hasher: Hasher) -> Result<Self> {
        let mut heap = Heap::zeroed(geometry.memory()?)?;
        kinds::start(geometry.kind, &geometry, heap.payload_mut())?;
        Ok(Self::assemble(geometry, hasher, heap))
    }

    /// Checks a file and copies it to the heap. Nothing is allocated for a file that is refused.
    pub fn from_bytes(file: &[u8], secret: Option<&Secret>) -> Result<Self> {
        Filter::view(file, secret)?.to_heap()
    }

    /// Copies up to 65,535 bytes of the user's own, such as a list's version, to be saved with
    /// the filter.
    pub fn set_metadata(&mut self, metadata: &[u8]) -> Result<()> {
        self.storage.set_metadata(metadata)
    }
}

impl<const N: usize> Filter<Fixed<N>> {
    /// An empty filter that holds its own `N` bytes. [`fixed!`](crate::fixed) is the short way.
    pub const fn fixed(geometry: Geometry, hasher: Hasher) -> Result<Self> {
        if geometry.bytes() > N as u64 {
            return Err(Error::BufferTooSmall);
        }
        let mut storage = Fixed {
            buffer: [0; N],
            len: geometry.bytes() as usize,
            metadata: &[],
        };
        attempt!(kinds::start(geometry.kind, &geometry, &mut storage.buffer));
        Ok(Self {
            geometry,
            hasher,
            kernel: None,
            shortcut: None,
            storage,
        })
    }

    /// Names up to 65,535 bytes of the user's own, to be saved with the filter.
    pub fn set_metadata(&mut self, metadata: &'static [u8]) -> Result<()> {
        check_metadata(metadata).map(|()| self.storage.metadata = metadata)
    }
}

impl<'a> Filter<Borrowed<'a>> {
    /// An empty filter in the caller's memory, of at least [`Geometry::bytes`] bytes at any
    /// alignment. It is fastest at an address that 64 divides.
    pub fn init(geometry: Geometry, hasher: Hasher, buffer: &'a mut [u8]) -> Result<Self> {
        let mut storage = Borrowed {
            buffer,
            len: 0,
            metadata: &[],
        };
        storage.resize(geometry.memory()?)?;
        kinds::start(geometry.kind, &geometry, storage.payload_mut())?;
        Ok(Self::assemble(geometry, hasher, storage))
    }

    /// Checks the file at the start of `buffer` and goes on with it in place, to take more keys.
    /// The header in the buffer is not kept up to date: save the filter to get a file again.
    pub fn resume(buffer: &'a mut [u8], secret: Option<&Secret>) -> Result<Self> {
        let header = Header::open(buffer, secret, true)?;
        let (front, buffer) = buffer
            .split_at_mut_checked(header.payload_start())
            .ok_or(Error::Truncated)?;
        let metadata = front
            .get(Header::BYTES..Header::BYTES + usize::from(header.metadata_len))
            .ok_or(Error::Truncated)?;
        Ok(header.filter(Borrowed {
            buffer,
            len: header.payload_len as usize,
            metadata,
        }))
    }

    /// Names up to 65,535 bytes of the user's own, to be saved with the filter.
    pub fn set_metadata(&mut self, metadata: &'a [u8]) -> Result<()> {
        check_metadata(metadata).map(|()| self.storage.metadata = metadata)
    }
}

impl<'a> Filter<View<'a>> {
    /// Checks a file and queries it in place, at any alignment. Bytes after its end are ignored.
    pub fn view(file: &'a [u8], secret: Option<&Secret>) -> Result<Self> {
        let header = Header::open(file, secret, true)?;
        Ok(header.filter(header.body(file, false)?))
    }

    /// Like [`view`](Self::view), in constant time: the payload's CRC is not checked, so damage
    /// there can make a stored key test absent.
    pub fn view_unverified(file: &'a [u8], secret: Option<&Secret>) -> Result<Self> {
        let header = Header::open(file, secret, false)?;
        Ok(header.filter(header.body(file, false)?))
    }

    /// Queries a bare [`payload`](Filter::payload). Only its length can be checked: with another
    /// geometry or hasher than it was built with, stored keys test absent.
    pub fn view_payload(geometry: Geometry, hasher: Hasher, payload: &'a [u8]) -> Result<Self> {
        kinds::validate(geometry.kind, &geometry, &mut { payload })?;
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

impl<S: Storage> Filter<S> {
    /// A copy on the heap.
    #[cfg(feature = "alloc")]
    pub fn to_heap(&self) -> Result<Filter> {
        Ok(Filter::assemble(
            self.geometry,
            self.hasher,
            Heap::copy_of(&self.storage)?,
        ))
    }

    /// The classic filter that gives this counting filter's answers, in a quarter of the bytes.
    #[cfg(feature = "alloc")]
    pub fn to_classic(&self) -> Result<Filter> {
        let mut classic = Filter::create(self.classic_geometry()?, self.hasher)?;
        classic.set_metadata(self.metadata())?;
        counting::export(self.payload(), classic.storage.payload_mut());
        Ok(classic)
    }

    /// Like [`to_classic`](Self::to_classic), in the caller's memory and without the metadata.
    pub fn to_classic_in<'a>(&self, buffer: &'a mut [u8]) -> Result<Filter<Borrowed<'a>>> {
        let mut classic = Filter::init(self.classic_geometry()?, self.hasher, buffer)?;
        counting::export(self.payload(), classic.storage.payload_mut());
        Ok(classic)
    }

    fn classic_geometry(&self) -> Result<Geometry> {
        self.require(Kind::Counting)?;
        Ok(Geometry {
            kind: Kind::Classic,
            ..self.geometry
        })
    }
}

impl<S: StorageMut> Filter<S> {
    /// Becomes a copy of `other`, but for the metadata. This loads a file into a `static`.
    pub fn copy_from(&mut self, other: &Filter<impl Storage>) -> Result<()> {
        self.storage.resize(other.payload().len())?;
        self.storage
            .payload_mut()
            .iter_mut()
            .zip(other.payload())
            .for_each(|(to, from)| *to = *from);
        (self.geometry, self.hasher) = (other.geometry, other.hasher);
        self.set_kernel(self.kernel());
        Ok(())
    }
}
