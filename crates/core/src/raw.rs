//! The seams that this project's C ABI and macros need. Nothing here is for other programs, and
//! any release may change it.
//!
//! Functions that take a [`Kind`] are always inlined. Given a constant, they link that kind alone.

#![allow(missing_docs)]

pub use crate::hash::key::Encode;
pub use crate::header::check_secret;
pub use crate::kinds::Source;
pub use crate::kinds::blocked::line_contains;
pub use crate::storage::{Readable, Writable, resize_within};
use crate::{
    Digest, Error, Filter, Fixed, Geometry, HashFunction, Hasher, Header, Kernel, KeyType, Kind,
    Result, Secret, View, kinds,
};

/// One hash function, applied to bytes that [`select`] gave.
pub type Hash = fn(&Hasher, &[u8]) -> Digest;
/// A read callback.
pub type Read<'a> = &'a mut dyn FnMut(u64, &mut [u8]) -> Result<()>;

pub const SIPHASH13: Hash = Hasher::siphash13;
/// Not for hashers that ignore case.
pub const XXH3: Hash = Hasher::xxh3_exact;
pub const XXH3_IGNORE_CASE: Hash = Hasher::xxh3;

/// The value, or a compile error with the error's message.
macro_rules! expect {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => panic!("{}", error.message()),
        }
    };
}

pub const fn fixed_bytes(geometry: Result<Geometry>) -> usize {
    expect!(expect!(geometry).memory())
}

pub const fn fixed<const N: usize>(geometry: Result<Geometry>, hasher: Hasher) -> Filter<Fixed<N>> {
    expect!(Filter::fixed(expect!(geometry), hasher))
}

pub const fn message(error: Error) -> &'static core::ffi::CStr {
    error.c_message()
}

#[inline]
pub const fn kind(code: u8) -> Result<Kind> {
    Kind::from_code(code)
}

#[inline]
pub const fn hash_function(code: u8) -> Result<HashFunction> {
    HashFunction::from_code(code)
}

#[inline]
pub const fn key_type(code: u8) -> Result<KeyType> {
    KeyType::from_code(code)
}

/// `Geometry::new`, less the check on a scalable filter's first layer, which [`start`] and
/// [`validate`] make.
#[inline]
pub fn geometry(
    kind: Kind,
    cells: u64,
    hashes: u8,
    generations: u8,
    capacity: u64,
    rate: f64,
) -> Result<Geometry> {
    let geometry = Geometry {
        kind,
        hashes,
        generations,
        cells,
        capacity,
        rate,
    };
    geometry.check().map(|()| geometry)
}

/// The bytes of a key that are hashed, under the length and prefix rules.
#[inline(always)]
pub fn select<'a>(hasher: &Hasher, key: &'a [u8]) -> Result<&'a [u8]> {
    hasher.select(key)
}

/// The bytes of a prefix that are hashed, if the filter can decide on it.
#[inline(always)]
pub fn select_prefix<'a>(hasher: &Hasher, prefix: &'a [u8]) -> Option<&'a [u8]> {
    hasher.select_prefix(prefix)
}

pub fn check_same(a: &Hasher, b: &Hasher) -> Result<()> {
    a.check_same(b)
}

pub fn check_metadata(metadata: &[u8]) -> Result<()> {
    crate::header::check_metadata(metadata)
}

pub const fn kernel_name(kernel: Kernel) -> &'static core::ffi::CStr {
    kernel.c_name()
}

/// Joins parts that have passed [`start`] or [`validate`].
#[inline(always)]
pub fn assemble<S>(geometry: Geometry, hasher: Hasher, storage: S) -> Filter<S> {
    Filter::assemble(geometry, hasher, storage)
}

#[inline(always)]
pub fn storage<S>(filter: &Filter<S>) -> &S {
    &filter.storage
}

#[inline(always)]
pub fn storage_mut<S>(filter: &mut Filter<S>) -> &mut S {
    &mut filter.storage
}

#[inline(always)]
pub fn map_storage<S, T>(filter: Filter<S>, map: impl FnOnce(S) -> T) -> Filter<T> {
    let Filter {
        geometry,
        hasher,
        kernel,
        shortcut,
        storage,
    } = filter;
    Filter {
        geometry,
        hasher,
        kernel,
        shortcut,
        storage: map(storage),
    }
}

#[cfg(feature = "alloc")]
pub fn set_heap_metadata(heap: &mut crate::Heap, metadata: &[u8]) -> Result<()> {
    heap.set_metadata(metadata)
}

#[inline(always)]
pub fn start(kind: Kind, geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
    kinds::start(kind, geometry, payload)
}

#[inline(always)]
pub fn validate(kind: Kind, geometry: &Geometry, source: &mut impl Source) -> Result<()> {
    kinds::validate(kind, geometry, source)
}

#[inline(always)]
pub fn contains(
    kind: Kind,
    geometry: &Geometry,
    kernel: Kernel,
    source: &mut impl Source,
    digest: Digest,
) -> Result<bool> {
    kinds::contains(kind, geometry, kernel, source, digest)
}

#[inline(always)]
pub fn insert<S: Writable>(kind: Kind, filter: &mut Filter<S>, digest: Digest) -> Result<bool> {
    filter.insert_as(kind, digest)
}

/// The steps of opening a file, one by one. After them come [`check_secret`] and [`validate`].
pub trait Opening {
    fn parse_fields(file: &[u8]) -> Result<Header>;
    fn read_from(read: Read<'_>) -> Result<Header>;
    fn hasher(&self) -> &Hasher;
    fn take_secret(&mut self, secret: Option<&Secret>) -> Result<u32>;
    fn body<'a>(&self, file: &'a [u8], verify: bool) -> Result<View<'a>>;
    fn verify_from(&self, read: Read<'_>) -> Result<()>;
    fn payload_start(&self) -> usize;
}

impl Opening for Header {
    #[inline(always)]
    fn parse_fields(file: &[u8]) -> Result<Header> {
        Self::parse_fields(file)
    }

    #[inline(always)]
    fn read_from(read: Read<'_>) -> Result<Header> {
        Self::read_from(read)
    }

    #[inline(always)]
    fn hasher(&self) -> &Hasher {
        &self.hasher
    }

    #[inline(always)]
    fn take_secret(&mut self, secret: Option<&Secret>) -> Result<u32> {
        self.take_secret(secret)
    }

    #[inline(always)]
    fn body<'a>(&self, file: &'a [u8], verify: bool) -> Result<View<'a>> {
        self.body(file, verify)
    }

    #[inline(always)]
    fn verify_from(&self, read: Read<'_>) -> Result<()> {
        self.verify_from(read)
    }

    #[inline(always)]
    fn payload_start(&self) -> usize {
        self.payload_start()
    }
}
