//! The entries of a blocklist: a name, a name's subdomains, or a block of addresses.
//!
//! An entry is stored as one digest, of its bytes and its *level*, which says how much it covers. A
//! query looks for each entry that would include its key, at the levels that the list uses.

mod block;
mod levels;
mod name;

use core::fmt;

pub use self::levels::Levels;
use super::digest::Digest;
use super::hasher::Hasher;
use super::key::Form;
use super::rules::{Hash, hash_of};
use super::tuple::SPREAD;
use crate::base::error::{Error, Result};
use crate::base::names::KeyType;

/// Whether entries other than one name or address are read. Firmware only asks for those.
const READS_WIDE: bool = cfg!(feature = "alloc");

/// What a filter of domains or addresses stores as one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry<'a> {
    key_type: KeyType,
    pub(crate) level: u8,
    /// A name in lower case, or the 4 or 16 octets of a block's first address.
    pub(crate) bytes: &'a [u8],
}

impl Entry<'_> {
    /// Gives `visit` each entry that `text` spells, until it answers false. Only a range of
    /// addresses has more than one. Says whether every answer was true.
    #[inline]
    pub fn all(
        key_type: KeyType,
        text: &[u8],
        mut visit: impl FnMut(Entry<'_>) -> Result<bool>,
    ) -> Result<bool> {
        match key_type {
            KeyType::Domain => name::with_entry(text, visit),
            KeyType::Ip => block::Span::parse(text)
                .ok_or(Error::Spelling(key_type))?
                .all(&mut visit),
            KeyType::Text | KeyType::Hex | KeyType::Int => Err(Error::Unsupported),
        }
    }

    /// [`all`](Self::all) for a key, which may also be an address's octets. Four bytes can be both
    /// an IPv4 address and an IPv6 one's text. Both are then visited, and either's answer counts.
    #[inline]
    pub(crate) fn all_of_key(
        key_type: KeyType,
        form: Form,
        key: &[u8],
        mut visit: impl FnMut(Entry<'_>) -> Result<bool>,
    ) -> Result<bool> {
        let unspelled = Error::Spelling(key_type);
        if key_type == KeyType::Domain && !form.is_value() {
            return name::with_entry(key, visit);
        }
        if key_type == KeyType::Domain || form.is_integer() {
            return Err(unspelled);
        }
        let as_text = (!form.is_value())
            .then(|| block::Span::parse(key))
            .flatten();
        let may_be_octets = form.is_value() || key.len() == 4 || block::is_binary(key);
        let as_octets = block::Span::of_octets(key).filter(|_| may_be_octets);
        let mut found = None;
        for span in [as_text, as_octets].into_iter().flatten() {
            found = Some(span.all(&mut visit)? | (found == Some(true)));
        }
        found.ok_or(unspelled)
    }

    /// Whether `key` is an exception, and the key without its mark.
    #[cfg(feature = "alloc")]
    pub(crate) fn split_exception(key_type: KeyType, form: Form, key: &[u8]) -> (bool, &[u8]) {
        // An address's octets can start with the mark.
        let is_octets =
            form.is_value() || key_type == KeyType::Ip && (key.len() == 4 || block::is_binary(key));
        match key.strip_prefix(b"@@") {
            Some(rest) if !is_octets => (true, rest),
            _ => (false, key),
        }
    }

    /// Whether this is one name or one address.
    pub fn is_single(&self) -> bool {
        match self.key_type == KeyType::Domain {
            true => self.level == name::ALONE,
            false => block::is_single(self.level),
        }
    }

    /// Whether `visit` answers true for any entry at one of `levels` that includes this one.
    #[inline(always)]
    pub fn any_around(
        &self,
        levels: &Levels,
        visit: impl FnMut(Entry<'_>) -> Result<bool>,
    ) -> Result<bool> {
        match self.key_type == KeyType::Domain {
            true => name::any_around(*self, levels, visit),
            false => block::any_around(*self, levels, visit),
        }
    }

    /// The digest that a filter with this hasher stores for the entry.
    pub fn digest(&self, hasher: &Hasher) -> Digest {
        self.at_level(hash_of(hasher.function, true)(hasher, self.bytes))
    }

    #[inline(always)]
    fn at_level(&self, of_bytes: Digest) -> Digest {
        Digest(
            of_bytes
                .0
                .wrapping_add(u64::from(self.level).wrapping_mul(SPREAD)),
        )
    }

    /// Whether `probe` answers true for the digest of any entry at `levels` that includes this one.
    #[inline(always)]
    pub(crate) fn any_digest(
        &self,
        levels: &Levels,
        (hasher, hash): (&Hasher, Hash),
        mut probe: impl FnMut(Digest) -> Result<bool>,
    ) -> Result<bool> {
        // Up to three entries in a row have one name, and so one hash.
        let (mut hashed, mut of_bytes) = (0, Digest(0));
        self.any_around(
            levels,
            #[inline(always)]
            |entry| {
                if entry.bytes.len() != hashed || entry.key_type != KeyType::Domain {
                    (hashed, of_bytes) = (entry.bytes.len(), hash(hasher, entry.bytes));
                }
                probe(entry.at_level(of_bytes))
            },
        )
    }

    /// An entry whose fields were kept apart.
    #[cfg(feature = "alloc")]
    pub(crate) fn restored(key_type: KeyType, level: u8, bytes: &[u8]) -> Entry<'_> {
        Entry {
            key_type,
            level,
            bytes,
        }
    }

    /// Whether it may have been widened to fit the levels, which an exception must never be.
    #[cfg(feature = "alloc")]
    pub(crate) fn may_be_widened(&self) -> bool {
        self.key_type == KeyType::Domain && self.level == name::DEEPEST
    }
}

/// The entry as a list has it.
impl fmt::Display for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.key_type == KeyType::Domain {
            true => name::show(*self, f),
            false => block::show(*self, f),
        }
    }
}

impl KeyType {
    /// Whether an entry of this type can cover many keys, as a domain or a block of addresses does.
    pub const fn is_blocklist(self) -> bool {
        matches!(self, Self::Domain | Self::Ip)
    }

    /// The most digests that one query can try. A filter that takes inserts is planned for its
    /// rate divided by this.
    pub const fn most_probes(self) -> u32 {
        match self {
            Self::Domain => name::DEEPEST as u32 + 1,
            Self::Ip => levels::FIRST_V4 as u32,
            Self::Text | Self::Hex | Self::Int => 1,
        }
    }
}
