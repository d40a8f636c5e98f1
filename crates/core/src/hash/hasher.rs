//! A hash function with its seed, secret and key rules.

use core::fmt;

use super::function::{Function, Keying};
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
        const SPELLINGS = 16;
        /// It repeats the key type, so that a reader with no code for these refuses them for free.
        const BLOCKLIST = 64;
    }
}

pub(super) const UNICODE: Flags = Flags::NFC.union(Flags::CASELESS);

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
    /// A hasher with seed 0 and no secret, under which a number, a UUID or an IP address is one key
    /// whether it comes as a value or as text. mix64 takes only keys of 8 bytes, as they are.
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
        .with_verbatim(false)
    }

    /// Takes every key as the bytes that it is, so that the text "42" and the integer 42 are two
    /// keys. mix64 is always verbatim.
    pub const fn with_verbatim(self, verbatim: bool) -> Self {
        self.with_flag(
            Flags::SPELLINGS,
            !verbatim && only_length(self.function) == 0,
        )
    }

    #[inline(always)]
    const fn with_flag(self, flag: Flags, set: bool) -> Self {
        let flags = if set {
            self.flags.union(flag)
        } else {
            self.flags.difference(flag)
        };
        Self { flags, ..self }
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

    /// Treats A to Z as a to z; [`with_unicode`](Self::with_unicode) covers other letters. Like a
    /// Unicode rule or a prefix, this makes a filter one of text: an integer is then an error.
    pub const fn with_ignore_case(self, ignore: bool) -> Self {
        self.with_flag(Flags::IGNORE_CASE, ignore)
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

    /// Says how text spells the keys. Under [`KeyType::Int`], "007" is 7 too. Under
    /// [`KeyType::Hex`], hex text is the bytes that it spells, or an error if there is a key length.
    ///
    /// Under [`KeyType::Domain`] and [`KeyType::Ip`] one entry covers many keys. Such a hasher
    /// takes no other key rule, and gives no digests.
    ///
    /// ```
    /// use bloomwire::{Builder, Hasher, KeyType};
    ///
    /// let mut builder = Builder::new(0.001, Hasher::default().with_key_type(KeyType::Domain))?;
    /// builder.insert_batch(&["||ads.example^", "@@||ok.ads.example^"])?;
    /// let filter = builder.build()?;
    /// assert!(filter.contains("EU.ads.example.") && !filter.contains("www.ok.ads.example"));
    /// # Ok::<(), bloomwire::Error>(())
    /// ```
    pub const fn with_key_type(self, key_type: KeyType) -> Self {
        Self { key_type, ..self }.with_flag(Flags::BLOCKLIST, key_type.is_blocklist())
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

    /// Whether keys are taken as the bytes that they are, whatever they spell.
    pub const fn verbatim(&self) -> bool {
        !self.flags.contains(Flags::SPELLINGS)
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
    pub(crate) const fn is_blocklist(&self) -> bool {
        self.flags.contains(Flags::BLOCKLIST)
    }

    /// [`check`](Self::check), for a filter that has nowhere to keep a blocklist's table.
    #[inline(always)]
    pub(crate) const fn check_tableless(&self) -> Result<()> {
        match self.is_blocklist() {
            true => Err(Error::BlocklistUnsupported),
            false => self.check(),
        }
    }

    /// The rules that a filter's type may lack the code for.
    #[inline(always)]
    pub(crate) const fn needs(&self) -> [bool; 2] {
        [self.verbatim(), self.is_blocklist()]
    }

    #[inline(always)]
    pub(crate) const fn takes_secret(&self) -> bool {
        with_hash!(self.function, |F| F::TAKES_SECRET)
    }

    /// Whether the hash function takes these key rules. Making a filter checks this too.
    #[inline(always)]
    pub const fn check(&self) -> Result<()> {
        self.check_as(self.function)
    }

    #[inline(always)]
    pub(crate) const fn check_as(&self, function: HashFunction) -> Result<()> {
        // Firmware makes no such filter, and these rules play no part in its queries.
        if !cfg!(target_os = "none") && (self.is_blocklist() || self.key_type.is_blocklist()) {
            let rules = self.flags.difference(Flags::SECRET).bits();
            let alone = rules == Flags::BLOCKLIST.union(Flags::SPELLINGS).bits();
            if !alone || !self.key_type.is_blocklist() || self.prefix | self.key_length != 0 {
                return Err(Error::BlocklistUnsupported);
            }
        }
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

    /// Succeeds if one hasher's digests serve the other's filters. Else names what differs.
    pub fn check_same(&self, other: &Self) -> Result<()> {
        // Integers have 8 bytes, whether or not the hasher says so.
        let stated = |hasher: &Self| match (hasher.key_type, hasher.key_length) {
            (KeyType::Int, 0) => hasher.with_key_length(8),
            _ => *hasher,
        };
        let (expected, found) = (self.function, other.function);
        let field = if expected != found {
            return Err(Error::WrongHash { expected, found });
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
            .field("verbatim", &self.verbatim())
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
