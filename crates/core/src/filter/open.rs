//! The one opener. Every file, wherever its bytes are and whichever language asks, passes through
//! [`open`].

use core::marker::PhantomData;

use super::Filter;
use crate::base::checksum;
use crate::base::error::{Error, Result};
use crate::base::storage::{Readable, Source, View};
use crate::base::types::{self, HashType, KindType};
use crate::format::header::{Fields, Header, Read};
use crate::hash::rules::{Hash, hash_of};
use crate::hash::{Hasher, Secret};
use crate::kinds::dispatch;

/// Checks a file that starts with `front`. `hold` refuses a kind or hash that the caller has no
/// code for. `fetch` gets the rest of the file, once the header and the secret have passed.
#[inline(always)]
pub(crate) fn open<S, D: Draft<S>>(
    front: &[u8],
    secret: Option<&Secret>,
    hold: impl FnOnce(Header) -> Result<D>,
    fetch: impl FnOnce(&Header) -> Result<Body<S>>,
) -> Result<D::Open, D::Error> {
    let fields = Fields::check(front)?;
    let draft = hold(fields.header(secret))?;
    let (hasher, hash) = draft.hasher();
    fields.check_secret(hasher, hash, secret.is_some())?;
    let body = fetch(&fields.header(None))?;
    if body
        .crc
        .is_some_and(|crc| crc != fields.header(None).body_crc)
    {
        return Err(Error::PayloadChecksum.into());
    }
    draft.finish(body.storage)
}

/// A filter that has its header, and waits for its payload.
pub(crate) trait Draft<S> {
    type Open;
    type Error: From<Error>;

    fn hasher(&self) -> (&Hasher, Hash);

    /// Checks the geometry and the payload with their kind's code.
    fn finish(self, storage: S) -> Result<Self::Open, Self::Error>;
}

/// What follows a file's header.
#[derive(Debug)]
pub struct Body<S> {
    /// Where the metadata and the payload are.
    pub storage: S,
    /// The CRC of all those bytes, unless it is not to be checked.
    pub crc: Option<u32>,
}

impl<S> Body<S> {
    /// The body of a file that `read` reads, in pieces of up to 64 bytes.
    #[inline(always)]
    pub fn behind(header: &Header, read: Read<'_>, verify: bool, storage: S) -> Result<Self> {
        let crc = verify.then(|| header.crc_from(read)).transpose()?;
        Ok(Self { storage, crc })
    }

    /// The same body in another storage.
    #[inline(always)]
    pub fn map<T>(self, wrap: impl FnOnce(S) -> T) -> Body<T> {
        Body {
            storage: wrap(self.storage),
            crc: self.crc,
        }
    }
}

impl<'a> Body<View<'a>> {
    /// The body of a file in memory.
    #[inline(always)]
    pub fn of(header: &Header, file: &'a [u8], verify: bool) -> Result<Self> {
        let len = usize::try_from(header.file_len()).unwrap_or(usize::MAX);
        let body = file.get(Header::BYTES..len).ok_or(Error::Truncated)?;
        let start = header.payload_start() - Header::BYTES;
        let (front, payload) = body.split_at_checked(start).ok_or(Error::Truncated)?;
        let metadata = front.get(..header.metadata_len.into()).unwrap_or(front);
        let storage = View { payload, metadata };
        Ok(Self {
            storage,
            crc: verify.then(|| checksum::of(body)),
        })
    }
}

/// A storage whose payload can be checked.
pub(crate) trait Fetched {
    fn source(&mut self) -> impl Source;
}

impl<S: Readable> Fetched for S {
    #[inline(always)]
    fn source(&mut self) -> impl Source {
        self.payload()
    }
}

/// The draft of a filter with these type parameters.
pub(crate) struct TypedDraft<K, H>(Header, PhantomData<(K, H)>);

impl<K: KindType, H: HashType> TypedDraft<K, H> {
    #[inline(always)]
    pub(crate) fn hold(header: Header) -> Result<Self> {
        types::check::<K, H>(
            header.geometry.kind,
            header.hasher.function,
            header.hasher.needs(),
        )?;
        Ok(Self(header, PhantomData))
    }
}

impl<S: Fetched, K: KindType, H: HashType> Draft<S> for TypedDraft<K, H> {
    type Open = (Header, S);
    type Error = Error;

    #[inline(always)]
    fn hasher(&self) -> (&Hasher, Hash) {
        let hasher = &self.0.hasher;
        (hasher, hash_of(types::hash::<H>(hasher.function), true))
    }

    #[inline(always)]
    fn finish(self, mut storage: S) -> Result<(Header, S)> {
        let geometry = &self.0.geometry;
        dispatch::validate(
            types::kind::<K>(geometry.kind),
            geometry,
            &mut storage.source(),
        )?;
        Ok((self.0, storage))
    }
}

impl<S: Readable, K: KindType, H: HashType> Filter<S, K, H> {
    /// [`open`], for a file whose payload `fetch` puts in memory.
    #[inline(always)]
    pub(crate) fn open(
        front: &[u8],
        secret: Option<&Secret>,
        fetch: impl FnOnce(&Header) -> Result<Body<S>>,
    ) -> Result<Self> {
        let (header, storage) = open(front, secret, TypedDraft::<K, H>::hold, fetch)?;
        Ok(Self::assemble(header.geometry, header.hasher, storage))
    }
}
