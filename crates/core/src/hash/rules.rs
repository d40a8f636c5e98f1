//! From a key to its digest, by the rules that a [`Hasher`] holds.

use super::digest::Digest;
use super::function::{Function, write_lowercase};
use super::hasher::{Flags, Hasher, UNICODE, only_length};
use super::key::{Form, Key};
use super::spelling::{self, ROOM, Room, may_spell};
#[cfg(feature = "unicode")]
use super::unicode;
use super::words::WIDE;
use crate::base::error::{Error, Result};
use crate::base::names::{HashFunction, KeyType};
use crate::base::types::{self, AnyHash, HashType};

/// The rules that change letters.
const LETTERS: Flags = UNICODE.union(Flags::IGNORE_CASE);

impl Hasher {
    /// A key's digest. Fails only if the key breaks one of the rules.
    #[inline(always)]
    pub fn digest<K: Key>(&self, key: K) -> Result<Digest> {
        self.digest_as::<AnyHash, K>(&key)
    }

    /// `digest`, which links only the code of `H`.
    #[inline(always)]
    pub(crate) fn digest_as<H: HashType, K: Key>(&self, key: &K) -> Result<Digest> {
        let function = types::hash::<H>(self.function);
        let plain = K::FORM.is_digest() || !cfg!(target_os = "none") && self.is_plain();
        if plain && let Some(digest) = self.digest_plain::<H, K>(function, key) {
            return Ok(digest);
        }
        self.check_form(K::FORM)?;
        self.digest_by::<H>(hash_of(function, true), K::FORM, key.key_bytes().as_ref())
    }

    /// Whether most keys are hashed as they are: there is no rule for text, and hex is not read.
    #[inline(always)]
    pub(crate) const fn is_plain(&self) -> bool {
        !self.is_for_text() && !self.is_blocklist() && !matches!(self.spelling(), KeyType::Hex)
    }

    /// The digest of a key that a plain hasher takes as it is. Others take the long way.
    #[inline(always)]
    pub(crate) fn digest_plain<H: HashType, K: Key>(
        &self,
        function: HashFunction,
        key: &K,
    ) -> Option<Digest> {
        let key = key.key_bytes();
        let key = key.as_ref();
        if K::FORM.is_digest() {
            return Some(Digest::from_key(key));
        }
        let as_it_is = match only_length(function) {
            0 if H::VERBATIM && self.key_type == KeyType::Text => self.fits(key.len()),
            0 => self.fits(key.len()) && !may_spell(key),
            only => key.len() == only.into() && (K::FORM.is_value() || !may_spell(key)),
        };
        if !as_it_is {
            return None;
        }
        Some(Digest(with_hash!(function, |F| F::hash(&self.keying, key))))
    }

    /// The digest of any key whose form has been checked. `hash` is this hasher's function.
    #[inline(always)]
    pub(crate) fn digest_by<H: HashType>(
        &self,
        hash: Hash,
        form: Form,
        key: &[u8],
    ) -> Result<Digest> {
        if types::may_be_blocklist::<H>() && self.is_blocklist() {
            return Err(Error::NoDigest);
        }
        let mut rooms;
        let (mut key, mut fits) = (key, self.fits(key.len()));
        let takes_integers = only_length(types::hash::<H>(self.function)) > 0;
        if H::VERBATIM || takes_integers || self.verbatim() {
            let holds_integers = takes_integers || self.key_type == KeyType::Int;
            if holds_integers && fits && !form.is_value() && spelling::is_ambiguous(key) {
                return Err(Error::AmbiguousKey);
            }
        } else if (self.key_type != KeyType::Text || may_spell(key))
            && !self.is_for_text()
            && (fits || self.key_type != KeyType::Hex)
        {
            rooms = [[0; ROOM]; 2];
            key = self.value_of(key, &mut fits, &mut rooms)?;
        }
        if !fits {
            return Err(Error::KeyLength);
        }
        if !self.is_normal(key) {
            return self.digest_text(key);
        }
        Ok(hash(self, self.truncate(key)))
    }

    /// The digest of a key that has passed `check_key`.
    #[inline(never)]
    pub(crate) fn digest_checked(&self, form: Form, key: &[u8]) -> Digest {
        let digest = self.digest_by::<AnyHash>(hash_of(self.function, true), form, key);
        digest.unwrap_or_default()
    }

    /// Whether `digest_by` would succeed.
    #[inline(always)]
    pub(crate) fn check_key(&self, form: Form, key: &[u8]) -> Result<()> {
        #[cfg(feature = "unicode")]
        if !self.is_normal(key) && self.fits(key.len()) {
            return unicode::text(key).map(drop);
        }
        self.digest_by::<AnyHash>(|_, _| Digest(0), form, key)
            .map(drop)
    }

    /// Whether `check_key` can fail for any key.
    #[inline]
    pub(crate) fn can_refuse(&self) -> bool {
        self.key_length != 0 || self.unicode().is_some() || self.key_type != KeyType::Text
    }

    /// The value that a key spells, or else the key. It `fits` if any step has the right length.
    #[inline(never)]
    fn value_of<'a>(
        &self,
        key: &'a [u8],
        fits: &mut bool,
        rooms: &'a mut [Room; 2],
    ) -> Result<&'a [u8]> {
        let ([mut front, mut back], mut found) = (rooms.each_mut(), None);
        let spelling = self.spelling();
        // A value's bytes are a key too, and can happen to spell another value.
        while let text = found.and_then(|len| front.get(..len)).unwrap_or(key)
            && (!WIDE || spelling != KeyType::Text || may_spell(text))
            && let Some(len) = spelling::value_of(text, spelling, back)
        {
            if len > ROOM {
                return Err(Error::KeyLength);
            }
            *fits |= self.fits(len);
            (front, back, found) = (back, front, Some(len));
        }
        let front: &'a Room = front;
        Ok(found.and_then(|len| front.get(..len)).unwrap_or(key))
    }

    /// The key type as spellings go by it. Hex text is not read where it would have a wrong length.
    #[inline(always)]
    const fn spelling(&self) -> KeyType {
        match self.key_type {
            KeyType::Hex if self.key_length != 0 || self.verbatim() => KeyType::Text,
            other @ (KeyType::Text
            | KeyType::Hex
            | KeyType::Int
            | KeyType::Domain
            | KeyType::Ip) => other,
        }
    }

    /// Whether a rule changes the bytes of keys as if they were text.
    #[inline(always)]
    const fn is_for_text(&self) -> bool {
        self.prefix != 0 || self.flags.intersects(LETTERS)
    }

    /// Whether keys of a form may be asked for. A filter of text may hold "42", and not know 42.
    #[inline(always)]
    pub(crate) fn check_form(&self, form: Form) -> Result<()> {
        if form.is_value() && !self.verbatim() && self.is_for_text() {
            return Err(Error::IntegerAsText);
        }
        Ok(())
    }

    /// Whether a key may be inserted. Rules for letters would make many integers one key.
    #[inline(always)]
    pub(crate) fn admit(&self, integer: bool) -> Result<()> {
        let for_text = self.flags.intersects(LETTERS) || self.prefix != 0 && !self.verbatim();
        if for_text && (integer || self.key_type == KeyType::Int) {
            return Err(Error::IntegerAsText);
        }
        Ok(())
    }

    /// Whether a key of this length passes the length rule.
    #[inline(always)]
    pub(crate) fn fits(&self, len: usize) -> bool {
        self.key_length == 0 || len == self.key_length.into()
    }

    /// Whether the key is certainly as the Unicode rule leaves it, but for ASCII case.
    #[inline(always)]
    fn is_normal(&self, key: &[u8]) -> bool {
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

    /// Whether A to Z count as a to z.
    #[inline(always)]
    pub(crate) const fn folds_case(&self) -> bool {
        self.flags
            .intersects(Flags::IGNORE_CASE.union(Flags::CASELESS))
    }

    #[inline(always)]
    fn truncate<'a>(&self, key: &'a [u8]) -> &'a [u8] {
        // No prefix is past the end of any key.
        key.get(..=usize::from(self.prefix).wrapping_sub(1))
            .unwrap_or(key)
    }

    /// The bytes of a prefix that are hashed, if there is a prefix rule and they are enough for it.
    /// Under a Unicode rule the next character may change them, unless it too is ASCII.
    #[inline]
    pub(crate) fn select_prefix<'a>(&self, prefix: &'a [u8]) -> Option<&'a [u8]> {
        let (kept, rest) = prefix.split_at_checked(self.prefix.into())?;
        let settled = self.is_normal(kept) && self.is_normal(rest.get(..1).unwrap_or(&[0x80]));
        (settled && !kept.is_empty()).then_some(kept)
    }

    /// The digest of the key that `parts` make when joined.
    pub fn digest_parts(
        &self,
        parts: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<Digest> {
        if self.is_blocklist() {
            return Err(Error::NoDigest);
        }
        #[cfg(feature = "unicode")]
        if self.unicode().is_some() {
            let mut key = alloc::vec::Vec::new();
            (parts.into_iter())
                .try_for_each(|part| KeyType::Text.decode(part.as_ref(), &mut key))?;
            return self.digest(key);
        }
        // A short key may spell a value, which only the whole of it shows.
        let (mut short, mut normal) = ([0; 2 * ROOM + 16], true);
        let mut free = short.iter_mut();
        let (digest, len) = self.feed(parts.into_iter().inspect(|part| {
            normal &= self.is_normal(part.as_ref());
            (part.as_ref().iter().zip(&mut free)).for_each(|(from, to)| *to = *from);
        }));
        let any_length =
            !self.verbatim() && !self.is_for_text() && self.spelling() != KeyType::Text;
        match short.get(..len) {
            Some(key) => self.digest(key),
            None if any_length || !self.fits(len) => Err(Error::KeyLength),
            None => normal.then_some(digest).ok_or(Error::NoUnicode),
        }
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
}

/// One hash function, applied to the bytes that the other key rules have left.
pub(crate) type Hash = fn(&Hasher, &[u8]) -> Digest;

/// A function's code. Unless it is `cased`, it ignores the case rule, which can halve its flash.
#[inline(always)]
pub(crate) const fn hash_of(function: HashFunction, cased: bool) -> Hash {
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
