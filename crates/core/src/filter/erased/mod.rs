//! The filter that C holds. Its kind and hash are tables of functions, so that a program links
//! only the tables that it names.

#[cfg(target_pointer_width = "64")]
mod whole;

use core::convert::identity;
use core::fmt;
use core::mem::MaybeUninit;
use core::num::NonZeroI32;

use super::Filter;
use super::blocklist::covers;
use super::open::{Body, Draft, open};
use crate::base::error::{Error, Field, Result};
use crate::base::geometry::{Geometry, addressable};
use crate::base::names::{Ability, HashFunction, Kind};
use crate::base::storage::{Source, Writable};
use crate::base::types::{HashType, KindType};
use crate::format::header::{Header, Read};
use crate::hash::hasher::Flags;
use crate::hash::key::Form;
use crate::hash::rules::{Hash, hash_of};
use crate::hash::{Digest, Hasher, Key, Secret};
use crate::kinds::abilities::{Merge, Side};
use crate::kinds::{Elastic, dispatch};

/// 1 if a key may be present, or was before its insert, 0 if not, or an [`Error::code`].
pub type Status = i32;

/// An error as its [`code`](Error::code), which is all that firmware has room to pass around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure(NonZeroI32);

impl Failure {
    /// Code −1: the wrapper was given a bad argument.
    pub const ARGUMENT: Self = Self::new(-1);
    /// Code −2: it was given a handle that is not open.
    pub const HANDLE: Self = Self::new(-2);

    #[inline(always)]
    const fn new(code: i32) -> Self {
        Self(match NonZeroI32::new(code) {
            Some(code) => code,
            None => NonZeroI32::MIN,
        })
    }

    /// The code, which is negative.
    #[inline(always)]
    pub const fn code(self) -> Status {
        self.0.get()
    }
}

impl From<Error> for Failure {
    #[inline(always)]
    fn from(error: Error) -> Self {
        Self::new(error.code())
    }
}

#[inline(always)]
fn status(present: Result<bool>) -> Status {
    match present {
        Ok(present) => present.into(),
        Err(error) => error.code(),
    }
}

/// The storage of an [`Erased`] filter.
pub trait Backing: Writable + 'static {
    /// No bytes, which is what a filter has while it is being opened.
    fn empty() -> Self;

    /// The payload, also where it is behind a callback and so `payload` is empty.
    fn source(&self) -> impl Source;

    /// Whether the payload may change.
    fn is_writable(&self) -> bool;

    /// Fills a buffer of up to 64 bytes from an offset in the stored metadata, wherever that is.
    fn read_stored(&self, offset: usize, buffer: &mut [u8]) -> Result<()>;
}

/// One kind's code.
pub struct KindCode<S: 'static> {
    kind: Kind,
    measure: fn(&Geometry) -> u64,
    start: fn(&Geometry, &mut [u8]) -> Result<()>,
    validate: fn(&Filter<S>) -> Result<(), Failure>,
    contains: fn(&Filter<S>, Digest) -> Status,
    insert: fn(&mut Filter<S>, Digest) -> Status,
    removal: Option<&'static Removal<S>>,
}

type Merging<S> = fn(&mut Geometry, &mut S, Side<'_>) -> Result<()>;

/// The further code of a kind that can remove.
struct Removal<S> {
    remove: fn(&Geometry, &mut S, Digest) -> Result<bool>,
    count: fn(&Geometry, &[u8], Digest) -> Result<u32>,
    /// The elastic kind's union and intersection. Other kinds' take so little flash that the calls
    /// link them, and a program that only queries does not.
    merges: Option<[Merging<S>; 2]>,
}

impl<S: Backing> KindCode<S> {
    /// The table for one of the types in [`kinds`](crate::kinds).
    pub const fn of<K: KindType>() -> Self {
        #[inline(always)]
        const fn kind<K: KindType>() -> Kind {
            const { K::FIXED.expect("name a kind") }
        }
        #[inline(never)]
        fn measure<K: KindType>(geometry: &Geometry) -> u64 {
            dispatch::measure(kind::<K>(), geometry)
        }
        Self {
            kind: kind::<K>(),
            measure: measure::<K>,
            start: |geometry, payload| dispatch::start(kind::<K>(), geometry, payload),
            validate: |filter| {
                let (geometry, source) = (&filter.geometry, &mut filter.storage.source());
                Ok(dispatch::validate_measured(
                    kind::<K>(),
                    geometry,
                    measure::<K>(geometry),
                    source,
                )?)
            },
            contains: |filter, digest| {
                let (kind, geometry, kernel) = (kind::<K>(), &filter.geometry, filter.kernel());
                // Firmware has room for one copy of the probe, which serves a callback too.
                let found = if cfg!(target_os = "none") || filter.payload().is_empty() {
                    dispatch::contains(kind, geometry, kernel, &mut filter.storage.source(), digest)
                } else {
                    dispatch::contains(kind, geometry, kernel, &mut filter.payload(), digest)
                };
                status(found.map_err(|_| Error::Io(0)))
            },
            insert: |filter, digest| status(filter.insert_as(kind::<K>(), digest).map(|new| !new)),
            removal: match kind::<K>().supports(Ability::Remove) {
                false => None,
                true => Some(
                    const {
                        &Removal {
                            remove: |geometry, storage, digest| {
                                with_ability!(kind::<K>(), |L: Remove| L::remove(
                                    geometry, storage, digest
                                ))
                            },
                            count: |geometry, payload, digest| {
                                with_ability!(kind::<K>(), |L: Remove| L::count(
                                    geometry, payload, digest
                                ))
                            },
                            merges: match matches!(kind::<K>(), Kind::Elastic) {
                                false => None,
                                true => Some([
                                    |geometry, storage, other| {
                                        Elastic::unite(geometry, storage, other)
                                    },
                                    |geometry, storage, other| {
                                        Elastic::intersect(geometry, storage, other)
                                    },
                                ]),
                            },
                        }
                    },
                ),
            },
        }
    }
}

/// What [`HashCode::digest`] gives when it has set the digest.
const HASHED: Status = 2;

/// One hash function's code.
pub struct HashCode<S: 'static> {
    function: HashFunction,
    /// The key rules that it has no code for.
    lacks: Flags,
    hash: Hash,
    /// It gives `HASHED`, an error, or a blocklist's answer for a key that is `Form::Asked`. So a
    /// query has no branch for blocklists outside the code that is named for them.
    digest: fn(&Erased<S>, &[u8], &mut Digest, Form) -> Status,
    /// Small targets have no room for these.
    #[cfg(target_pointer_width = "64")]
    whole: whole::Whole<S>,
    storage: core::marker::PhantomData<fn(S)>,
}

impl<S: Backing> HashCode<S> {
    /// The table for one of the types in [`hash`](crate::hash). Unless it is `CASED`, it refuses
    /// filters that ignore case, which saves flash.
    pub const fn of<H: HashType, const CASED: bool>() -> Self {
        #[inline(always)]
        const fn function<H: HashType>() -> HashFunction {
            const { H::FIXED.expect("name a hash function") }
        }
        Self {
            function: function::<H>(),
            lacks: Flags::from_bits_retain(
                if CASED {
                    0
                } else {
                    Flags::IGNORE_CASE.union(Flags::CASELESS).bits()
                } | if H::VERBATIM {
                    Flags::SPELLINGS.bits()
                } else {
                    0
                } | if H::BLOCKLISTS {
                    0
                } else {
                    Flags::BLOCKLIST.bits()
                },
            ),
            hash: hash_of(function::<H>(), CASED),
            digest: |erased, key, digest, form| {
                let hash = hash_of(function::<H>(), CASED);
                match erased.filter.hasher.digest_by::<H>(hash, form, key) {
                    Ok(found) => {
                        *digest = found;
                        HASHED
                    }
                    Err(Error::NoDigest) if H::BLOCKLISTS && form == Form::Asked => {
                        erased.covers(key)
                    }
                    Err(Error::NoDigest) if H::BLOCKLISTS && form.is_integer() => {
                        Error::Spelling(erased.filter.hasher.key_type).code()
                    }
                    Err(error) => error.code(),
                }
            },
            #[cfg(target_pointer_width = "64")]
            whole: whole::Whole::of::<H>(),
            storage: core::marker::PhantomData,
        }
    }

    /// The function that this is the code of.
    pub const fn function(&self) -> HashFunction {
        self.function
    }
}

/// The code that one filter needs.
pub type Code<S> = (&'static KindCode<S>, &'static HashCode<S>);

/// A filter whose kind and hash are tables of functions.
pub struct Erased<S: 'static> {
    kind: &'static KindCode<S>,
    hash: &'static HashCode<S>,
    filter: Filter<S>,
}

impl<S: Backing> Erased<S> {
    /// A filter that is open already, with its storage wrapped.
    #[inline(always)]
    pub fn new<T>(code: Code<S>, filter: Filter<T>, wrap: impl FnOnce(T) -> S) -> Result<Self> {
        let ((kind, hash), filter) = (code, filter.recast(wrap));
        let erased = Self { kind, hash, filter };
        erased.check_code().map(|()| erased)
    }

    /// An empty filter in `storage`, which has no bytes in use. The geometry is checked here, with
    /// its own kind's code alone. Code for verbatim filters makes one.
    #[inline(always)]
    pub fn init(code: Code<S>, geometry: Geometry, hasher: Hasher, storage: S) -> Result<Self> {
        if hasher.is_blocklist() {
            return Err(Error::BlocklistUnsupported);
        }
        let hasher =
            hasher.with_verbatim(hasher.verbatim() || code.1.lacks.contains(Flags::SPELLINGS));
        let mut erased = Self::new(code, Filter::assemble(geometry, hasher, storage), |same| {
            same
        })?;
        let (kind, filter) = (erased.kind, &mut erased.filter);
        let bytes = (kind.measure)(&filter.geometry);
        geometry.check_measured(bytes)?;
        filter.storage.resize(addressable(bytes)?)?;
        (kind.start)(&filter.geometry, filter.storage.payload_mut()).map(|()| erased)
    }

    /// Checks the file that starts with `front`, and makes the filter in `place`, so that it takes
    /// no stack. `fetch` gets the rest of the file. Its storage is not dropped after an error.
    #[inline(always)]
    pub fn open<'a>(
        place: &'a mut MaybeUninit<Self>,
        code: impl FnOnce(Kind, HashFunction) -> Result<Code<S>>,
        front: &[u8],
        secret: Option<&Secret>,
        fetch: impl FnOnce(&Header) -> Result<Body<S>>,
    ) -> Result<&'a mut Self, Failure> {
        let hold = |Header {
                        geometry, hasher, ..
                    }| {
            let (kind, hash) = code(geometry.kind, hasher.function)?;
            let filter = Filter::assemble(geometry, hasher, S::empty());
            let erased = place.write(Self { kind, hash, filter });
            erased.check_code().map(|()| erased)
        };
        open(front, secret, hold, fetch)
    }

    #[inline(always)]
    fn check_code(&self) -> Result<()> {
        let (kind, hasher) = (self.filter.geometry.kind, &self.filter.hasher);
        if kind != self.kind.kind {
            Err(Error::WrongKind {
                expected: self.kind.kind,
                found: kind,
            })
        } else if hasher.function != self.hash.function {
            Err(Error::WrongHash {
                expected: self.hash.function,
                found: hasher.function,
            })
        } else if hasher.flags.intersects(self.hash.lacks) {
            Err(Error::Mismatch(Field::KeyRules))
        } else {
            Ok(())
        }
    }

    /// The filter. Its calls link every kind, and see no payload that is behind a callback.
    #[inline(always)]
    pub const fn filter(&self) -> &Filter<S> {
        &self.filter
    }

    /// The filter, if it may change.
    #[inline(always)]
    pub fn filter_mut(&mut self) -> Result<&mut Filter<S>> {
        let is_writable = self.filter.storage.is_writable();
        is_writable
            .then_some(&mut self.filter)
            .ok_or(Error::ReadOnly)
    }

    /// Where the bytes are.
    #[inline(always)]
    pub const fn storage(&self) -> &S {
        &self.filter.storage
    }

    /// The same, to change the metadata.
    pub fn storage_mut(&mut self) -> Result<&mut S> {
        let filter = self.filter_mut()?;
        filter.refuse_blocklist().map(|()| &mut filter.storage)
    }

    /// Copies new metadata for a filter of domains or addresses, whose table stays.
    #[cfg(feature = "alloc")]
    pub fn set_blocklist_metadata(&mut self, metadata: &[u8]) -> Result<()> {
        let filter = self.filter_mut()?;
        match filter.is_blocklist() {
            true => filter.set_own_metadata(metadata),
            false => Err(Error::Unsupported),
        }
    }

    /// As [`Filter::set_kernel`], also for a filter that may not change.
    pub fn set_kernel(&mut self, kernel: crate::arch::Kernel) {
        self.filter.set_kernel(kernel);
    }

    /// A key's digest.
    #[inline(always)]
    pub fn digest<K: Key>(&self, key: K) -> Result<Digest, Failure> {
        self.digest_in(K::FORM, key).map_err(Failure::new)
    }

    /// The digest of a key in this form, or else the status that the call ends with.
    #[inline(always)]
    fn digest_in(&self, form: Form, key: impl Key) -> Result<Digest, Status> {
        let key = key.key_bytes();
        if form.is_digest() {
            return Ok(Digest::from_key(key.as_ref()));
        }
        self.filter.hasher.check_form(form).map_err(Error::code)?;
        let mut digest = Digest(0);
        match (self.hash.digest)(self, key.as_ref(), &mut digest, form) {
            HASHED => Ok(digest),
            status => Err(status),
        }
    }

    /// A blocklist's answer.
    #[inline(never)]
    fn covers(&self, key: &[u8]) -> Status {
        let filter = &self.filter;
        status(covers(
            (&filter.hasher, self.hash.hash),
            (Form::Bytes, key),
            |offset, buffer: &mut [u8]| filter.storage.read_stored(offset, buffer),
            |digest| match (self.kind.contains)(filter, digest) {
                ..0 => Err(Error::Io(0)),
                found => Ok(found != 0),
            },
        ))
    }

    /// Whether a key may be present.
    #[inline(always)]
    pub fn contains<K: Key>(&self, key: K) -> Status {
        #[cfg(target_pointer_width = "64")]
        if let bytes = key.key_bytes()
            && !K::FORM.is_digest()
        {
            match bytes.as_ref().try_into() {
                Ok(word) if K::FORM.is_word() => {
                    return (self.hash.whole.contains_u64)(self, u64::from_le_bytes(word));
                }
                _ if !K::FORM.is_value() => {
                    return (self.hash.whole.contains)(self, bytes.as_ref());
                }
                _ => {}
            }
        }
        self.contains_any(key)
    }

    /// Inserts a key.
    #[inline(always)]
    pub fn insert<K: Key>(&mut self, key: K) -> Status {
        if let Err(error) = self.filter_mut() {
            return error.code();
        }
        #[cfg(target_pointer_width = "64")]
        if let bytes = key.key_bytes()
            && !K::FORM.is_digest()
        {
            match bytes.as_ref().try_into() {
                Ok(word) if K::FORM.is_word() => {
                    return (self.hash.whole.insert_u64)(self, u64::from_le_bytes(word));
                }
                _ if !K::FORM.is_value() => return (self.hash.whole.insert)(self, bytes.as_ref()),
                _ => {}
            }
        }
        self.insert_any(key)
    }

    /// As [`Filter::remove`].
    #[inline(always)]
    pub fn remove(&mut self, digest: Digest) -> Result<bool> {
        let (code, filter) = (self.kind, self.filter_mut()?);
        let removal = code.removal.ok_or(code.kind.lacking())?;
        (removal.remove)(&filter.geometry, &mut filter.storage, digest)
    }

    /// As [`Filter::count`], for a payload that is in memory.
    #[inline(always)]
    pub fn count(&self, digest: Digest) -> Result<u32> {
        let removal = self.kind.removal.ok_or(self.kind.kind.lacking())?;
        (removal.count)(&self.filter.geometry, self.filter.payload(), digest)
    }

    /// As [`Filter::union`].
    #[inline(always)]
    pub fn union(&mut self, other: &Filter<S>) -> Result<()> {
        let own = self.kind.removal.and_then(|code| code.merges);
        self.filter_mut()?
            .union_by(other, |kind, geometry, storage, other| match own {
                Some([unite, _]) => unite(geometry, storage, other),
                None if kind == Kind::Elastic => Err(Error::Unsupported),
                None => with_ability!(kind, |L: Merge| L::unite(geometry, storage, other)),
            })
    }

    /// As [`Filter::intersect`].
    #[inline(always)]
    pub fn intersect(&mut self, other: &Filter<S>) -> Result<()> {
        let own = self.kind.removal.and_then(|code| code.merges);
        self.filter_mut()?
            .intersect_by(other, |kind, geometry, storage, other| match own {
                Some([_, intersect]) => intersect(geometry, storage, other),
                None if kind == Kind::Elastic => Err(Error::Unsupported),
                None => with_ability!(kind, |L: Merge| L::intersect(geometry, storage, other)),
            })
    }

    /// As [`Filter::contains_prefix`].
    #[inline(always)]
    pub fn contains_prefix(&self, prefix: &[u8]) -> Status {
        let hasher = &self.filter.hasher;
        let kept = hasher.select_prefix(prefix);
        kept.map_or(1, |kept| self.contains((self.hash.hash)(hasher, kept)))
    }

    #[cfg_attr(target_pointer_width = "64", inline(never))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(always))]
    fn contains_any<K: Key>(&self, key: K) -> Status {
        let is_bytes = matches!(K::FORM, Form::Bytes);
        let digest = self.digest_in(if is_bytes { Form::Asked } else { K::FORM }, key);
        digest.map_or_else(identity, |digest| {
            (self.kind.contains)(&self.filter, digest)
        })
    }

    #[cfg_attr(target_pointer_width = "64", inline(never))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(always))]
    fn insert_any<K: Key>(&mut self, key: K) -> Status {
        #[cfg(feature = "alloc")]
        if self.filter.reads_entries() && !K::FORM.is_digest() {
            let new = (self.filter).insert_entries(K::FORM, key.key_bytes().as_ref());
            return status(new.map(|new| !new));
        }
        let digest = self
            .filter
            .hasher
            .admit(K::FORM.is_integer())
            .map_err(Error::code)
            .and_then(|()| self.digest_in(K::FORM, key));
        digest.map_or_else(identity, |digest| {
            (self.kind.insert)(&mut self.filter, digest)
        })
    }
}

impl<S: Backing> Draft<S> for &mut Erased<S> {
    type Open = Self;
    type Error = Failure;

    #[inline(always)]
    fn hasher(&self) -> (&Hasher, Hash) {
        (&self.filter.hasher, self.hash.hash)
    }

    #[inline(always)]
    fn finish(self, storage: S) -> Result<Self, Failure> {
        core::mem::forget(core::mem::replace(&mut self.filter.storage, storage));
        (self.kind.validate)(&self.filter).map(|()| self)
    }
}

/// Copies as much as fits of the metadata of the file that `read` reads, and gives its length.
pub fn read_metadata(read: Read<'_>, buffer: &mut [u8]) -> Result<usize> {
    Header::read_from(read)?.read_metadata(read, buffer)
}

macro_rules! opaque {
    ($($Type:ident),*) => {$(
        impl<S> fmt::Debug for $Type<S> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($Type)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque!(KindCode, HashCode, Erased);
