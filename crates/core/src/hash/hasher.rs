//! A hash function with its seed, secret and key rules.

use core::fmt;

use super::digest::Digest;
use super::function::{Function, Keying, write_lowercase};
use super::key::Key;
#[cfg(feature = "unicode")]
use super::unicode;
use crate::base::error::{Error, Field, Result};
use crate::base::names::{HashFunction, KeyType};

/// 128 random bits that keep outsiders from choosing keys that collide. It is never stored.
pub type Secret = [u8; 16];

/// A Unicode rule for text keys. It needs the `unicode` feature: without it, a key that is not
/// ASCII is an error. So are bytes that are not UTF-8, and characters that Unicode has not assigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unicode {
    /// Composed and decomposed spellings are one key.
    Nfc = 1,
    /// So are all letter cases and compatibility forms: NFKC with full case folding.
    Caseless = 2,
}

impl Unicode {
    /// Every rule that this release knows.
    pub const ALL: &[Self] = &[Self::Nfc, Self::Caseless];

    /// The name that the command line and the docs use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Nfc => "nfc",
            Self::Caseless => "caseless",
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flags: u8 {
        const SECRET = 1;
        const IGNORE_CASE = 2;
        const NFC = 4;
        const CASELESS = 8;
    }
}

const UNICODE: Flags = Flags::NFC.union(Flags::CASELESS);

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
    pub(crate) keying: Keying,
    pub(crate) prefix: u16,
    pub(crate) key_length: u16,
    pub(crate) flags: Flags,
    pub(crate) function: HashFunction,
    pub(crate) key_type: KeyType,
}

impl Hasher {
    /// A hasher with seed 0, no secret and no key rules, but for the key length that mix64 needs.
    pub const fn new(function: HashFunction) -> Self {
        Self {
            keying: Keying {
                seed: 0,
                secret: [0; 2],
            },
            prefix: 0,
            key_length: only_length(function),
            flags: Flags::empty(),
            function,
            key_type: KeyType::Text,
        }
    }

    /// Sets the public seed. Filters with different seeds have different false positives.
    pub const fn with_seed(mut self, seed: u64) -> Self {
        self.keying.seed = seed;
        self
    }

    /// Sets the secret. Only SipHash takes one, since the others could not protect it.
    #[inline]
    pub const fn with_secret(self, secret: &Secret) -> Result<Self> {
        if !self.takes_secret() {
            return Err(Error::SecretUnsupported);
        }
        Ok(Self {
            keying: Keying {
                secret: secret_words(secret),
                ..self.keying
            },
            flags: self.flags.union(Flags::SECRET),
            ..self
        })
    }

    /// Treats A to Z as a to z; [`with_unicode`](Self::with_unicode) covers other letters. Such a
    /// filter refuses to insert integers, whose bytes this would change.
    pub const fn with_ignore_case(self, ignore: bool) -> Self {
        let flags = if ignore {
            self.flags.union(Flags::IGNORE_CASE)
        } else {
            self.flags.difference(Flags::IGNORE_CASE)
        };
        Self { flags, ..self }
    }

    /// Puts text keys in a Unicode normal form, before the prefix and case rules.
    pub const fn with_unicode(self, rule: Unicode) -> Self {
        let rule = match rule {
            Unicode::Nfc => Flags::NFC,
            Unicode::Caseless => Flags::CASELESS,
        };
        Self {
            flags: self.flags.difference(UNICODE).union(rule),
            ..self
        }
    }

    /// Keeps only each key's first `bytes` bytes, which makes a prefix filter. 0 keeps them all.
    pub const fn with_prefix(self, bytes: u16) -> Self {
        Self {
            prefix: bytes,
            ..self
        }
    }

    /// Expects keys of exactly `bytes` bytes, so that a key spelled the wrong way is an error, or
    /// "maybe", and never "absent". 0 takes any length that the hash does.
    pub const fn with_key_length(self, bytes: u16) -> Self {
        Self {
            key_length: if bytes == 0 {
                only_length(self.function)
            } else {
                bytes
            },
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
        self.keying.seed
    }

    /// Whether there is a secret.
    pub const fn has_secret(&self) -> bool {
        self.flags.contains(Flags::SECRET)
    }

    /// Whether ASCII case is ignored.
    pub const fn ignore_case(&self) -> bool {
        self.flags.contains(Flags::IGNORE_CASE)
    }

    /// The Unicode rule, if there is one.
    pub const fn unicode(&self) -> Option<Unicode> {
        if self.flags.contains(Flags::NFC) {
            Some(Unicode::Nfc)
        } else if self.flags.contains(Flags::CASELESS) {
            Some(Unicode::Caseless)
        } else {
            None
        }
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

    #[inline(always)]
    pub(crate) const fn takes_secret(&self) -> bool {
        with_hash!(self.function, |F| F::TAKES_SECRET)
    }

    /// Whether the hash function takes these key rules, which every filter's does.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn check(&self) -> Result<()> {
        self.check_as(self.function)
    }

    #[inline(always)]
    pub(crate) const fn check_as(&self, function: HashFunction) -> Result<()> {
        let fits = match only_length(function) {
            0 => !self.flags.contains(UNICODE),
            only => self.key_length == only && self.prefix == 0 && self.flags.is_empty(),
        };
        if fits {
            Ok(())
        } else {
            Err(Error::KeyRulesUnsupported)
        }
    }

    /// Whether a key may be inserted. Rules for text would make many integers one key.
    #[doc(hidden)]
    #[inline(always)]
    pub fn admit(&self, integer: bool) -> Result<()> {
        let for_text = self.flags.intersects(UNICODE.union(Flags::IGNORE_CASE));
        if for_text && (integer || self.key_type == KeyType::Int) {
            return Err(Error::IntegerAsText);
        }
        Ok(())
    }

    /// A key's digest. Fails only if the key breaks the length rule or the Unicode rule.
    #[inline(always)]
    pub fn digest<K: Key>(&self, key: K) -> Result<Digest> {
        self.digest_as(self.function, &key)
    }

    /// `digest`, which links only `function` if that is a constant.
    #[inline(always)]
    pub(crate) fn digest_as<K: Key>(&self, function: HashFunction, key: &K) -> Result<Digest> {
        let whole = K::FORM.is_digest() || !cfg!(target_os = "none") && self.keeps_keys_whole();
        if whole && let Some(digest) = self.digest_whole(function, key) {
            return Ok(digest);
        }
        self.digest_by(hash_of(function, true), key.key_bytes().as_ref())
    }

    /// The digest of a plain key, for a hasher that keeps keys whole. Others take the long way.
    #[inline(always)]
    pub(crate) fn digest_whole<K: Key>(&self, function: HashFunction, key: &K) -> Option<Digest> {
        let key = key.key_bytes();
        let key = key.as_ref();
        if K::FORM.is_digest() {
            return Some(Digest::from_key(key));
        }
        let plain = match only_length(function) {
            0 => self.check_length(key.len()).is_ok() && self.is_normal(key),
            only => key.len() == only.into(),
        };
        if !plain {
            return None;
        }
        Some(self.digest_exact(function, key))
    }

    /// The hash of bytes as they are, under no key rule.
    #[doc(hidden)]
    #[inline(always)]
    pub fn digest_exact(&self, function: HashFunction, bytes: &[u8]) -> Digest {
        Digest(with_hash!(function, |F| F::hash(&self.keying, bytes)))
    }

    /// `digest`, where `hash` is this hasher's function.
    #[doc(hidden)]
    #[inline(always)]
    pub fn digest_by(&self, hash: Hash, key: &[u8]) -> Result<Digest> {
        self.check_length(key.len())?;
        if !self.is_normal(key) {
            return self.digest_text(key);
        }
        Ok(hash(self, self.truncate(key)))
    }

    /// Whether the key is certainly as the Unicode rule leaves it, but for ASCII case.
    #[inline(always)]
    pub(crate) fn is_normal(&self, key: &[u8]) -> bool {
        // The standard test reads whole words, in more flash.
        let small = cfg!(target_os = "none");
        !self.flags.intersects(UNICODE)
            || if small {
                key.iter().all(u8::is_ascii)
            } else {
                key.is_ascii()
            }
    }

    #[cfg(not(feature = "unicode"))]
    #[inline(always)]
    fn digest_text(&self, _: &[u8]) -> Result<Digest> {
        Err(Error::NoUnicode)
    }

    #[cfg(feature = "unicode")]
    #[inline(never)]
    fn digest_text(&self, key: &[u8]) -> Result<Digest> {
        let text = unicode::text(key)?;
        Ok(if self.flags.contains(Flags::CASELESS) {
            self.feed(unicode::caseless(text)).0
        } else if unicode::is_nfc(text) {
            hash_of(self.function, true)(self, self.truncate(key))
        } else {
            self.feed(unicode::nfc(text)).0
        })
    }

    /// Whether `digest` would succeed.
    #[inline(always)]
    pub(crate) fn check_key(&self, key: &[u8]) -> Result<()> {
        self.check_length(key.len())?;
        if self.is_normal(key) {
            return Ok(());
        }
        #[cfg(feature = "unicode")]
        return unicode::text(key).map(drop);
        #[cfg(not(feature = "unicode"))]
        Err(Error::NoUnicode)
    }

    /// Whether A to Z count as a to z.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn folds_case(&self) -> bool {
        self.flags
            .intersects(Flags::IGNORE_CASE.union(Flags::CASELESS))
    }

    #[inline(always)]
    pub(crate) const fn keeps_keys_whole(&self) -> bool {
        self.prefix | self.folds_case() as u16 == 0
    }

    /// Whether a key is hashed as it is, if its length is right.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn is_plain(&self) -> bool {
        self.keeps_keys_whole() && self.unicode().is_none()
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn check_length(&self, len: usize) -> Result<()> {
        if self.key_length == 0 || len == self.key_length.into() {
            Ok(())
        } else {
            Err(Error::KeyLength)
        }
    }

    #[inline(always)]
    fn truncate<'a>(&self, key: &'a [u8]) -> &'a [u8] {
        if self.prefix == 0 {
            key
        } else {
            key.get(..self.prefix.into()).unwrap_or(key)
        }
    }

    /// The bytes of a prefix that are hashed, if there is a prefix rule and they are enough for it.
    /// Under a Unicode rule the next character may change them, unless it too is ASCII.
    #[doc(hidden)]
    #[inline]
    pub fn select_prefix<'a>(&self, prefix: &'a [u8]) -> Option<&'a [u8]> {
        let (kept, rest) = prefix.split_at_checked(self.prefix.into())?;
        let settled = self.is_normal(kept) && self.is_normal(rest.get(..1).unwrap_or(&[0x80]));
        (settled && !kept.is_empty()).then_some(kept)
    }

    /// The digest of the key that `parts` make when joined.
    pub fn digest_parts(
        &self,
        parts: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<Digest> {
        #[cfg(feature = "unicode")]
        if self.unicode().is_some() {
            let mut key = alloc::vec::Vec::new();
            (parts.into_iter())
                .try_for_each(|part| KeyType::Text.decode(part.as_ref(), &mut key))?;
            return self.digest(key);
        }
        let mut normal = true;
        let parts = parts
            .into_iter()
            .inspect(|part| normal &= self.is_normal(part.as_ref()));
        let (digest, len) = self.feed(parts);
        self.check_length(len)?;
        normal.then_some(digest).ok_or(Error::NoUnicode)
    }

    /// Applies the case and prefix rules on the way. Gives the digest and the whole key's length.
    fn feed(&self, parts: impl Iterator<Item = impl AsRef<[u8]>>) -> (Digest, usize) {
        with_hash!(self.function, |F| self
            .feed_to(F::stream(&self.keying), parts))
    }

    fn feed_to(
        &self,
        mut state: impl core::hash::Hasher,
        parts: impl Iterator<Item = impl AsRef<[u8]>>,
    ) -> (Digest, usize) {
        let wanted = if self.prefix == 0 {
            usize::MAX
        } else {
            self.prefix.into()
        };
        let mut len = 0usize;
        for part in parts {
            let part = part.as_ref();
            let kept = part.get(..wanted.saturating_sub(len)).unwrap_or(part);
            len = len.saturating_add(part.len());
            if self.folds_case() {
                write_lowercase(&mut state, kept);
            } else {
                state.write(kept);
            }
        }
        (Digest(state.finish()), len)
    }

    /// Names the first field in which two hashers differ.
    #[doc(hidden)]
    pub fn check_same(&self, other: &Self) -> Result<()> {
        // Integers have 8 bytes, whether or not the hasher says so.
        let stated = |hasher: &Self| match (hasher.key_type, hasher.key_length) {
            (KeyType::Int, 0) => hasher.with_key_length(8),
            _ => *hasher,
        };
        let field = if self.function != other.function {
            Field::Hash
        } else if self.seed() != other.seed() {
            Field::Seed
        } else if (self.has_secret(), self.keying) != (other.has_secret(), other.keying) {
            Field::Secret
        } else if stated(self) != stated(other) {
            Field::KeyRules
        } else {
            return Ok(());
        };
        Err(Error::Mismatch(field))
    }
}

/// The only length of key that a function takes, or 0 if it takes any, and other rules too.
#[inline(always)]
pub(crate) const fn only_length(function: HashFunction) -> u16 {
    with_hash!(function, |F| F::KEY_LENGTH)
}

/// One hash function, applied to the bytes that the other key rules have left.
pub type Hash = fn(&Hasher, &[u8]) -> Digest;

/// A function's code. Unless it is `cased`, it ignores the case rule, which can halve its flash.
#[inline(always)]
pub const fn hash_of(function: HashFunction, cased: bool) -> Hash {
    #[inline(never)]
    fn hash<F: Function, const CASED: bool>(hasher: &Hasher, bytes: &[u8]) -> Digest {
        Digest(F::hash_cased(
            &hasher.keying,
            bytes,
            CASED && hasher.folds_case(),
        ))
    }
    with_hash!(function, |F| if cased {
        hash::<F, true>
    } else {
        hash::<F, false>
    })
}

#[inline]
pub(crate) const fn secret_words(secret: &Secret) -> [u64; 2] {
    // A loop is smaller than a Cortex-M0's sixteen unaligned loads.
    let (mut words, mut rest) = (0u128, secret.as_slice());
    while let [lower @ .., byte] = rest {
        (words, rest) = (words << 8 | *byte as u128, lower);
    }
    [words as u64, (words >> 64) as u64]
}

impl Default for Hasher {
    fn default() -> Self {
        Self::new(HashFunction::default())
    }
}

/// Leaves the secret out.
impl fmt::Debug for Hasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Hasher");
        fields
            .field("hash", &self.function)
            .field("seed", &self.seed())
            .field("has_secret", &self.has_secret())
            .field("ignore_case", &self.ignore_case())
            .field("prefix", &self.prefix)
            .field("key_length", &self.key_length)
            .field("key_type", &self.key_type);
        if let Some(rule) = self.unicode() {
            fields.field("unicode", &rule);
        }
        fields.finish()
    }
}
