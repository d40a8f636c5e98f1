//! Filters that are read through a callback, such as those in external flash.

use core::cell::RefCell;
use core::fmt;
use core::marker::PhantomData;

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::storage::Source;
use crate::base::types::{self, AnyHash, AnyKind, HashType, KindType};
use crate::filter::blocklist::covers;
use crate::filter::open::{Body, Fetched, TypedDraft, open};
use crate::filter::typed::Typed;
use crate::format::header::{Header, Read};
use crate::hash::key::Form;
use crate::hash::rules::hash_of;
use crate::hash::{Hasher, Key, Secret};
use crate::kinds::dispatch;

/// A filter file that is not in memory. `R` fills a buffer of up to 64 bytes from an offset in the
/// file. A query of a blocked filter makes one read; other kinds make one for each probe.
///
/// ```
/// use bloomwire::{Error, External, Filter};
///
/// let mut filter = Filter::new(1000, 0.01)?;
/// filter.insert("key")?;
/// let flash = filter.to_bytes()?;
///
/// let read = |offset: u64, buffer: &mut [u8]| {
///     let range = offset as usize..offset as usize + buffer.len();
///     buffer.copy_from_slice(flash.get(range).ok_or(Error::Truncated)?);
///     Ok(())
/// };
/// assert!(External::open(read, None)?.contains("key")?);
/// # Ok::<(), Error>(())
/// ```
pub struct External<R, K = AnyKind, H = AnyHash> {
    header: Header,
    read: R,
    types: PhantomData<(K, H)>,
}

/// The payload of an external file: where it starts, its length, and the way to read the file.
struct Reader<'a>(u64, u64, Read<'a>);

impl<'a> Reader<'a> {
    fn new(header: &Header, read: Read<'a>) -> Self {
        Self(header.payload_start() as u64, header.payload_len, read)
    }
}

impl Fetched for Reader<'_> {
    fn source(&mut self) -> impl Source {
        Reader(self.0, self.1, self.2)
    }
}

impl Source for Reader<'_> {
    fn size(&self) -> u64 {
        self.1
    }

    #[inline]
    fn with<const N: usize, T>(
        &mut self,
        offset: u64,
        look: impl FnOnce(&[u8; N]) -> T,
    ) -> Result<T> {
        // Ones, so that a callback that forgets to fill the buffer cannot make a key absent.
        let mut bytes = [0xff; N];
        if offset.saturating_add(N as u64) > self.size() {
            return Err(Error::Malformed);
        }
        (self.2)(self.0 + offset, &mut bytes)?;
        Ok(look(&bytes))
    }
}

impl<K: KindType, H: HashType> Typed<K, H> {
    /// As [`External::open`].
    pub fn external<R>(mut read: R, secret: Option<&Secret>) -> Result<External<R, K, H>>
    where
        R: FnMut(u64, &mut [u8]) -> Result<()>,
    {
        let header = Self::open_external(&mut read, secret, true, |_| ())?;
        Ok(External {
            header,
            read,
            types: PhantomData,
        })
    }

    /// Opens the file that `read` reads. `peek` sees its header before the checks are done.
    #[inline(always)]
    pub(crate) fn open_external(
        read: Read<'_>,
        secret: Option<&Secret>,
        verify: bool,
        peek: impl FnOnce(External<(), K, H>),
    ) -> Result<Header> {
        let mut front = [0; Header::BYTES];
        read(0, &mut front)?;
        let hold = |header| {
            peek(External {
                header,
                read: (),
                types: PhantomData,
            });
            TypedDraft::<K, H>::hold(header)
        };
        let opened = open(&front, secret, hold, move |header| {
            Ok(Body::behind(header, read, verify, ())?.map(|()| Reader::new(header, read)))
        });
        Ok(opened?.0)
    }
}

impl<R: FnMut(u64, &mut [u8]) -> Result<()>> External<R> {
    /// Checks the file, which reads all of it once. An error from `read` is passed on.
    pub fn open(read: R, secret: Option<&Secret>) -> Result<Self> {
        Typed::external(read, secret)
    }
}

impl<R: FnMut(u64, &mut [u8]) -> Result<()>, K: KindType, H: HashType> External<R, K, H> {
    /// Whether the key may be present. A failed read is an error, never "absent".
    pub fn contains<Q: Key>(&mut self, key: Q) -> Result<bool> {
        let Header {
            geometry, hasher, ..
        } = &self.header;
        if H::BLOCKLISTS && hasher.is_blocklist() && !Q::FORM.is_digest() {
            return self.covers(Q::FORM, key.key_bytes().as_ref());
        }
        let digest = hasher.digest_as::<H, _>(&key)?;
        let (kind, mut reader) = (
            types::kind::<K>(geometry.kind),
            Reader::new(&self.header, &mut self.read),
        );
        dispatch::contains(kind, geometry, Kernel::best(), &mut reader, digest)
    }

    fn covers(&mut self, form: Form, key: &[u8]) -> Result<bool> {
        let (header, read) = (&self.header, RefCell::new(&mut self.read));
        let read = |offset, buffer: &mut [u8]| {
            (read.try_borrow_mut().map_err(|_| Error::Io(0))?)(offset, buffer)
        };
        let (geometry, hasher) = (&header.geometry, &header.hasher);
        let kind = types::kind::<K>(geometry.kind);
        covers(
            (hasher, hash_of(types::hash::<H>(hasher.function), true)),
            (form, key),
            |offset, buffer: &mut [u8]| read((Header::BYTES + offset) as u64, buffer),
            |digest| {
                let read = &mut { read };
                let reader = &mut Reader::new(header, read);
                dispatch::contains(kind, geometry, Kernel::best(), reader, digest)
            },
        )
    }

    /// Copies as much of the metadata as fits in `buffer`, and gives its whole length.
    pub fn read_metadata(&mut self, buffer: &mut [u8]) -> Result<usize> {
        self.header.read_metadata(&mut self.read, buffer)
    }

    /// The filter's kind and size.
    pub fn geometry(&self) -> &Geometry {
        &self.header.geometry
    }

    /// The filter's hasher.
    pub fn hasher(&self) -> &Hasher {
        &self.header.hasher
    }
}

#[cfg(any(feature = "embedded-storage", feature = "embedded-storage-async"))]
impl<R, K, H> External<R, K, H> {
    /// The same file behind another callback.
    pub(crate) fn with_reader<T>(&self, read: T) -> External<T, K, H> {
        External {
            header: self.header,
            read,
            types: PhantomData,
        }
    }
}

impl<R, K, H> fmt::Debug for External<R, K, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("External")
            .field("header", &self.header)
            .finish_non_exhaustive()
    }
}
