//! Unicode's normal forms of a key that is not ASCII.
//!
//! Unicode never changes the normal form or the case folding of a character once it is assigned.
//! So refusing unassigned ones gives every release the same digest, or else an error.

use core::fmt;

use icu_casemap::CaseMapperBorrowed;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;
use writeable::Writeable;

use crate::base::error::{Error, Result};

/// The key as text, if it is UTF-8 and all its characters are assigned.
pub(super) fn text(key: &[u8]) -> Result<&str> {
    let categories = CodePointMapData::<GeneralCategory>::new();
    let assigned = |c: char| categories.get(c) != GeneralCategory::Unassigned;
    let text = core::str::from_utf8(key).ok();
    text.filter(|text| text.chars().all(assigned))
        .ok_or(Error::InvalidText)
}

pub(super) fn is_nfc(text: &str) -> bool {
    ComposingNormalizerBorrowed::new_nfc().is_normalized(text)
}

pub(super) fn nfc(text: &str) -> impl Iterator<Item = Utf8> {
    let composed = const { &ComposingNormalizerBorrowed::new_nfc() }.normalize_iter(text.chars());
    composed.map(Utf8::of)
}

/// The form in which Unicode's compatibility caseless match compares text, composed again.
pub(super) fn caseless(text: &str) -> impl Iterator<Item = Utf8> {
    let once = const { &DecomposingNormalizerBorrowed::new_nfd() }.normalize_iter(text.chars());
    let twice =
        const { &DecomposingNormalizerBorrowed::new_nfkd() }.normalize_iter(once.flat_map(fold));
    let composed =
        const { &ComposingNormalizerBorrowed::new_nfkc() }.normalize_iter(twice.flat_map(fold));
    composed.map(Utf8::of)
}

/// A character's full case folding, which has up to three characters.
fn fold(character: char) -> impl Iterator<Item = char> {
    struct Folded([Option<char>; 3]);

    impl fmt::Write for Folded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let free = self.0.iter_mut().filter(|place| place.is_none());
            free.zip(text.chars())
                .for_each(|(place, c)| *place = Some(c));
            Ok(())
        }
    }

    let (mut folded, mut bytes) = (Folded([None; 3]), [0; 4]);
    let text = character.encode_utf8(&mut bytes);
    let _ = CaseMapperBorrowed::new().fold(text).write_to(&mut folded); // `Folded` never fails
    folded.0.into_iter().flatten()
}

/// One character's bytes.
pub(super) struct Utf8([u8; 4], usize);

impl Utf8 {
    fn of(character: char) -> Self {
        let mut bytes = [0; 4];
        let len = character.encode_utf8(&mut bytes).len();
        Self(bytes, len)
    }
}

impl AsRef<[u8]> for Utf8 {
    fn as_ref(&self) -> &[u8] {
        &self.0[..self.1]
    }
}
