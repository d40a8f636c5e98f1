//! From a key to a digest.

pub(crate) mod key;
pub(crate) mod keys;
mod parts;
pub(crate) mod siphash;
pub(crate) mod xxh3;

use core::fmt;

pub use key::Key;
pub use keys::{FixedKeys, Keys, OffsetKeys};
use xxhash_rust::xxh3::Xxh3;

use crate::header::Flags;
use crate::{Error, Field, Result};

/// 128 random bits that keep outsiders from choosing keys that collide. It is never stored.
pub type Secret = [u8; 16];

/// A key's 64-bit hash. It stands for the key in any filter whose [`Hasher`] equals the one that
/// made it. In any other filter it means nothing, and a stored key may test absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Digest(pub(crate) u64);

impl Digest {
    /// The digest as bytes, to keep or send.
    #[inline]
    pub const fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    /// The digest that [`to_bytes`](Self::to_bytes) gave. A hash from elsewhere belongs in an
    /// integer key instead: used as a digest, a weak one ruins the rate.
    #[inline]
    pub const fn from_bytes(bytes: [u8; 8]) -> Self {
        Self(u64::from_le_bytes(bytes))
    }

    #[inline(always)]
    fn from_key(encoded: &[u8]) -> Self {
        Self::from_bytes(*encoded.first_chunk().unwrap_or(&[0; 8]))
    }
}

/// The hash function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HashFunction {
    /// SipHash-1-3: small, and with a secret it withstands chosen keys.
    #[default]
    SipHash13 = 1,
    /// XXH3-64: faster, for keys that you trust.
    Xxh3 = 2,
}

impl HashFunction {
    /// Every hash function.
    pub const ALL: &[Self] = &[Self::SipHash13, Self::Xxh3];

    /// The name that the command line and the docs use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::SipHash13 => "siphash13",
            Self::Xxh3 => "xxh3",
        }
    }

    pub(crate) const fn from_code(code: u8) -> Result<Self> {
        match code {
            1 => Ok(Self::SipHash13),
            2 => Ok(Self::Xxh3),
            _ => Err(Error::UnknownHash(code)),
        }
    }
}

/// How a line of text spells a key. It is a note for tools, and changes no digest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KeyType {
    /// The line's own bytes.
    #[default]
    Text = 0,
    /// Two hexadecimal digits for each byte.
    Hex = 1,
    /// A decimal integer.
    Int = 2,
}

impl KeyType {
    /// Every key type.
    pub const ALL: &[Self] = &[Self::Text, Self::Hex, Self::Int];

    /// The name that the command line and the docs use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Hex => "hex",
            Self::Int => "int",
        }
    }

    pub(crate) const fn from_code(code: u8) -> Result<Self> {
        match code {
            0 => Ok(Self::Text),
            1 => Ok(Self::Hex),
            2 => Ok(Self::Int),
            _ => Err(Error::UnknownKeyType(code)),
        }
    }
}

/// A hash function with its seed, secret and key rules. All but the secret is stored in the file.
///
/// ```
/// use bloomwire::{Filter, HashFunction, Hasher, Kind, plan};
///
/// let hasher = Hasher::new(HashFunction::Xxh3).with_ignore_case(true);
/// let mut filter = Filter::create(plan(Kind::Classic, 100, 0.001)?, hasher)?;
/// filter.insert("Ada")?;
///
/// let digest = hasher.digest("ADA")?; // hash once, then probe every filter with this hasher
/// assert!(filter.hasher() == &hasher && filter.contains(digest));
/// # Ok::<(), bloomwire::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Hasher {
    pub(crate) seed: u64,
    /// Zeros if there is none.
    pub(crate) secret: [u64; 2],
    pub(crate) prefix: u16,
    pub(crate) key_length: u16,
    pub(crate) flags: Flags,
    pub(crate) function: HashFunction,
    pub(crate) key_type: KeyType,
}

impl Hasher {
    /// A hasher with seed 0, no secret and no key rules.
    pub const fn new(function: HashFunction) -> Self {
        Self {
            seed: 0,
            secret: [0; 2],
            prefix: 0,
            key_length: 0,
            flags: Flags::empty(),
            function,
            key_type: KeyType::Text,
        }
    }

    /// Sets the public seed. Filters with different seeds have different false positives.
    pub const fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the secret. XXH3 refuses one, since it could not protect it.
    #[inline]
    pub const fn with_secret(self, secret: &Secret) -> Result<Self> {
        let HashFunction::SipHash13 = self.function else {
            return Err(Error::SecretUnsupported);
        };
        Ok(Self {
            secret: secret_words(secret),
            flags: self.flags.union(Flags::SECRET),
            ..self
        })
    }

    /// Treats A to Z as a to z. Other letters, and Unicode normalisation, are the caller's.
    pub const fn with_ignore_case(self, ignore: bool) -> Self {
        let flags = if ignore {
            self.flags.union(Flags::IGNORE_CASE)
        } else {
            self.flags.difference(Flags::IGNORE_CASE)
        };
        Self { flags, ..self }
    }

    /// Keeps only each key's first `bytes` bytes, which makes a prefix filter. 0 keeps them all.
    pub const fn with_prefix(self, bytes: u16) -> Self {
        Self {
            prefix: bytes,
            ..self
        }
    }

    /// Expects keys of exactly `bytes` bytes, so that a key spelled the wrong way is an error, or
    /// "maybe", and never "absent". 0 takes any length.
    pub const fn with_key_length(self, bytes: u16) -> Self {
        Self {
            key_length: bytes,
            ..self
        }
    }

    /// Notes how text spells the keys.
    pub const fn with_key_type(self, key_type: KeyType) -> Self {
        Self { key_type, ..self }
    }

    /// The hash function.
    pub const fn hash(&self) -> HashFunction {
        self.function
    }

    /// The seed.
    pub const fn seed(&self) -> u64 {
        self.seed
    }

    /// Whether there is a secret.
    pub const fn has_secret(&self) -> bool {
        self.flags.contains(Flags::SECRET)
    }

    /// Whether ASCII case is ignored.
    pub const fn ignore_case(&self) -> bool {
        self.flags.contains(Flags::IGNORE_CASE)
    }

    /// The bytes kept of each key, or 0 for all.
    pub const fn prefix(&self) -> u16 {
        self.prefix
    }

    /// The length that keys must have, or 0 for any.
    pub const fn key_length(&self) -> u16 {
        self.key_length
    }

    /// How text spells the keys.
    pub const fn key_type(&self) -> KeyType {
        self.key_type
    }

    /// A key's digest. Fails only if the rules name a key length and the key has another.
    #[inline(always)]
    pub fn digest<K: Key>(&self, key: K) -> Result<Digest> {
        if K::HASHED || !cfg!(target_os = "none") && self.keeps_keys_whole() {
            self.digest_whole(&key)
        } else {
            Ok(self.digest_selected(self.select(key.encode().as_ref())?))
        }
    }

    /// `digest`, for a hasher that keeps keys whole.
    #[inline(always)]
    pub(crate) fn digest_whole<K: Key>(&self, key: &K) -> Result<Digest> {
        let key = key.encode();
        let key = key.as_ref();
        if K::HASHED {
            return Ok(Digest::from_key(key));
        }
        self.check_length(key.len())?;
        Ok(Digest(match self.function {
            HashFunction::SipHash13 => siphash::hash(self.sip_key(), key, false),
            HashFunction::Xxh3 => xxh3::hash(key, self.seed),
        }))
    }

    #[inline(always)]
    pub(crate) fn keeps_keys_whole(&self) -> bool {
        self.prefix | u16::from(self.ignore_case()) == 0
    }

    #[inline(always)]
    fn check_length(&self, len: usize) -> Result<()> {
        if self.key_length == 0 || len == self.key_length.into() {
            Ok(())
        } else {
            Err(Error::KeyLength)
        }
    }

    #[inline(always)]
    pub(crate) fn truncate<'a>(&self, key: &'a [u8]) -> &'a [u8] {
        if self.prefix == 0 {
            key
        } else {
            key.get(..self.prefix.into()).unwrap_or(key)
        }
    }

    /// The bytes of a key that are hashed.
    #[inline(always)]
    pub(crate) fn select<'a>(&self, key: &'a [u8]) -> Result<&'a [u8]> {
        self.check_length(key.len())?;
        Ok(self.truncate(key))
    }

    /// The bytes of a prefix that are hashed, if there is a prefix rule and they are enough for it.
    #[inline]
    pub(crate) fn select_prefix<'a>(&self, prefix: &'a [u8]) -> Option<&'a [u8]> {
        prefix
            .get(..self.prefix.into())
            .filter(|kept| !kept.is_empty())
    }

    #[inline(always)]
    fn sip_key(&self) -> [u64; 2] {
        [self.secret[0] ^ self.seed, self.secret[1]]
    }

    /// Hashes selected bytes, under the case rule.
    #[inline]
    pub(crate) fn digest_selected(&self, bytes: &[u8]) -> Digest {
        match self.function {
            HashFunction::SipHash13 => self.siphash13(bytes),
            HashFunction::Xxh3 => self.xxh3(bytes),
        }
    }

    #[inline(never)]
    pub(crate) fn siphash13(&self, bytes: &[u8]) -> Digest {
        Digest(siphash::hash(self.sip_key(), bytes, self.ignore_case()))
    }

    #[inline(never)]
    pub(crate) fn xxh3(&self, bytes: &[u8]) -> Digest {
        if self.ignore_case() {
            self.xxh3_lowercase(bytes)
        } else {
            self.xxh3_exact(bytes)
        }
    }

    /// `xxh3` where case counts, in half the flash.
    #[inline]
    pub(crate) fn xxh3_exact(&self, bytes: &[u8]) -> Digest {
        Digest(xxh3::hash(bytes, self.seed))
    }

    /// Apart from `xxh3`, because its buffers would weigh on that function's stack frame.
    #[inline(never)]
    fn xxh3_lowercase(&self, bytes: &[u8]) -> Digest {
        if bytes.len() <= parts::FOLDED {
            Digest(xxh3::hash(
                parts::lowercase(bytes, &mut [0; parts::FOLDED]),
                self.seed,
            ))
        } else {
            self.feed(Xxh3::with_seed(self.seed), [bytes]).0
        }
    }

    /// Names the first field in which two hashers differ.
    pub(crate) fn check_same(&self, other: &Self) -> Result<()> {
        let field = if self.function != other.function {
            Field::Hash
        } else if self.seed != other.seed {
            Field::Seed
        } else if (self.has_secret(), self.secret) != (other.has_secret(), other.secret) {
            Field::Secret
        } else if self != other {
            Field::KeyRules
        } else {
            return Ok(());
        };
        Err(Error::Mismatch(field))
    }
}

#[inline]
pub(crate) const fn secret_words(secret: &Secret) -> [u64; 2] {
    let secret = u128::from_le_bytes(*secret);
    [secret as u64, (secret >> 64) as u64]
}

impl Default for Hasher {
    fn default() -> Self {
        Self::new(HashFunction::default())
    }
}

/// Leaves the secret out.
impl fmt::Debug for Hasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hasher")
            .field("hash", &self.function)
            .field("seed", &self.seed)
            .field("has_secret", &self.has_secret())
            .field("ignore_case", &self.ignore_case())
            .field("prefix", &self.prefix)
            .field("key_length", &self.key_length)
            .field("key_type", &self.key_type)
            .finish()
    }
}
