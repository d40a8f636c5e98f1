//! Domain names. A name alone is level 0. For a name of n labels, level 2n − 1 is the name with all
//! that is under it, and level 2n is only what is under it.

use core::fmt;

use super::{Entry, Levels, READS_WIDE};
use crate::base::error::{Error, Result};
use crate::base::names::KeyType;

pub(super) const ALONE: u8 = 0;
/// The level of all that is under a name of 32 labels. Deeper entries are widened to it.
pub(super) const DEEPEST: u8 = 64;

/// The most bytes in a name's text, without its final dot.
const LONGEST: usize = 253;
const UNSPELLED: Error = Error::Spelling(KeyType::Domain);

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Alone,
    AndUnder,
    Under,
}

#[inline(always)]
pub(super) fn with_entry(
    text: &[u8],
    visit: impl FnOnce(Entry<'_>) -> Result<bool>,
) -> Result<bool> {
    let mut room;
    let is_wire = text.last() == Some(&0);
    let (reach, mut name) = match text {
        name if is_wire => (Reach::Alone, name),
        [b'|', b'|', name @ .., b'^'] if READS_WIDE => (Reach::AndUnder, name),
        [b'*', b'.', name @ ..] if READS_WIDE => (Reach::Under, name),
        name => (Reach::Alone, name),
    };
    // One pass that has no branch spares most names a copy.
    if cfg!(target_os = "none") || !is_canonical(name) {
        room = [0; LONGEST + 1];
        name = match is_wire {
            true => from_wire(name, &mut room)?,
            false => from_text(name, &mut room)?,
        };
        if name.is_empty() && reach != Reach::Alone {
            return Err(UNSPELLED);
        }
    }
    visit(entry(name, reach))
}

#[inline(always)]
fn entry(mut name: &[u8], reach: Reach) -> Entry<'_> {
    let mut level = ALONE;
    if reach != Reach::Alone {
        let mut start = name.len() + 1;
        while start > 0 && level < DEEPEST {
            (start, level) = (label_before(name, start), level + 2);
        }
        level -= u8::from(reach == Reach::AndUnder && start == 0);
        name = name.get(start..).unwrap_or(name);
    }
    Entry {
        key_type: KeyType::Domain,
        level,
        bytes: name,
    }
}

/// Where the label starts that comes before the one at `start`, which is above 0.
#[inline(always)]
fn label_before(name: &[u8], start: usize) -> usize {
    let mut before = name.get(..start - 1).unwrap_or_default();
    if cfg!(target_pointer_width = "64") {
        const EACH: u64 = u64::MAX / 255;
        while let Some((rest, &word)) = before.split_last_chunk() {
            let others = u64::from_le_bytes(word) ^ (u64::from(b'.') * EACH);
            let dots = !(((others & (0x7f * EACH)) + 0x7f * EACH) | others) & (0x80 * EACH);
            if dots != 0 {
                return before.len() - dots.leading_zeros() as usize / 8;
            }
            before = rest;
        }
    }
    (before.iter().rposition(|&byte| byte == b'.')).map_or(0, |dot| dot + 1)
}

#[inline(always)]
const fn is_in_label(byte: u8) -> bool {
    byte.is_ascii_lowercase() | byte.is_ascii_digit() | (byte == b'-') | (byte == b'_')
}

/// Whether the text is a name in lower case, with no empty label and no final dot.
#[inline(always)]
fn is_canonical(name: &[u8]) -> bool {
    #[inline(always)]
    fn is_clean<const N: usize>(bytes: &[u8; N], next: &[u8; N]) -> bool {
        let pairs = bytes.iter().zip(next);
        pairs.fold(true, |clean, (&byte, &next)| {
            clean & (is_in_label(byte) | (byte == b'.') & (next != b'.'))
        })
    }
    /// Tests all but the last byte, in pieces of which the last may overlap the one before it.
    #[inline(always)]
    fn in_pieces<const N: usize>(name: &[u8]) -> Option<bool> {
        let (bytes, next) = (name.get(..name.len().checked_sub(1)?)?, name.get(1..)?);
        let mut clean = is_clean::<N>(bytes.last_chunk()?, next.last_chunk()?);
        for (bytes, next) in bytes.as_chunks().0.iter().zip(next.as_chunks().0) {
            clean &= is_clean::<N>(bytes, next);
        }
        Some(clean)
    }
    let (Some(&first), Some(&last)) = (name.first(), name.last()) else {
        return false;
    };
    let inside = match cfg!(target_os = "none") {
        true => None,
        false => in_pieces::<16>(name).or_else(|| in_pieces::<8>(name)),
    };
    inside.or_else(|| in_pieces::<1>(name)).unwrap_or(true)
        & (first != b'.')
        & is_in_label(last)
        & (name.len() <= LONGEST)
}

/// The name that text spells in any case, with or without a final dot. The root is empty.
#[inline(never)]
fn from_text<'a>(text: &[u8], room: &'a mut [u8; LONGEST + 1]) -> Result<&'a [u8]> {
    let len = if text.iter().all(u8::is_ascii) {
        (room.iter_mut().zip(text)).for_each(|(to, from)| *to = from.to_ascii_lowercase());
        text.len()
    } else {
        to_punycode(text, room)?
    };
    match room.get(..len).ok_or(UNSPELLED)? {
        b"." => Ok(&[]),
        [name @ .., b'.'] | name => is_canonical(name).then_some(name).ok_or(UNSPELLED),
    }
}

#[cfg(not(feature = "unicode"))]
fn to_punycode(_: &[u8], _: &mut [u8]) -> Result<usize> {
    Err(Error::NoUnicode)
}

#[cfg(feature = "unicode")]
fn to_punycode(text: &[u8], room: &mut [u8]) -> Result<usize> {
    use idna::uts46::{AsciiDenyList, ErrorPolicy, Hyphens, Uts46};

    struct Sink<'a>(&'a mut [u8], usize);

    impl fmt::Write for Sink<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let place = self.0.get_mut(self.1..self.1 + text.len());
            place.ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
            self.1 += text.len();
            Ok(())
        }
    }

    // No name is longer, even if each of its characters takes four bytes.
    if text.len() > 4 * LONGEST {
        return Err(UNSPELLED);
    }
    let (mut sink, stays_unicode) = (Sink(room, 0), |_: &[char], _: &[char], _| false);
    let outcome = Uts46::new().process(
        text,
        AsciiDenyList::EMPTY,
        Hyphens::Allow,
        ErrorPolicy::FailFast,
        stays_unicode,
        &mut sink,
        None,
    );
    outcome.map(|_| sink.1).map_err(|_| UNSPELLED)
}

/// The name in a DNS message: each label after its length, and then a zero. A byte that no name
/// has becomes `?`, so that a dot inside a label cannot pass for the label's end.
#[inline(never)]
fn from_wire<'a>(wire: &[u8], room: &'a mut [u8; LONGEST + 1]) -> Result<&'a [u8]> {
    let (&first, rest) = wire.split_first().ok_or(UNSPELLED)?;
    let name = room.get_mut(..rest.len()).ok_or(UNSPELLED)?;
    let (mut left, mut length) = (first, first);
    for (to, &byte) in name.iter_mut().zip(rest) {
        let lower = byte.to_ascii_lowercase();
        (*to, left) = match left {
            _ if length == 0 || length > 63 => return Err(UNSPELLED),
            0 => {
                length = byte;
                (b'.', byte)
            }
            _ if is_in_label(lower) => (lower, left - 1),
            _ => (b'?', left - 1),
        };
    }
    let name = name.split_last().map_or(&[][..], |(_, name)| name);
    (length == 0).then_some(name).ok_or(UNSPELLED)
}

#[inline(always)]
pub(super) fn any_around(
    own: Entry<'_>,
    levels: &Levels,
    mut visit: impl FnMut(Entry<'_>) -> Result<bool>,
) -> Result<bool> {
    let (name, is_alone) = (own.bytes, own.level == ALONE);
    if name.is_empty() {
        return Ok(false);
    }
    let mut wide = levels.between(1, if is_alone { DEEPEST } else { own.level });
    // The name from `start` on has `reached` / 2 labels.
    let (mut start, mut reached) = (name.len() + 1, 0);
    loop {
        let level = wide.next().filter(|&level| {
            while reached < level && start > 0 {
                (start, reached) = (label_before(name, start), reached + 2);
            }
            start > 0 || level + u8::from(is_alone) <= reached
        });
        let entry = match level {
            Some(level) => Entry {
                level,
                bytes: name.get(start..).unwrap_or(name),
                ..own
            },
            None if is_alone && levels.has(ALONE) => own,
            None => return Ok(false),
        };
        let found = visit(entry)?;
        if found || level.is_none() {
            return Ok(found);
        }
    }
}

pub(super) fn show(entry: Entry<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let name = entry.bytes.escape_ascii();
    match entry.level {
        ALONE => write!(f, "{name}"),
        level if level % 2 == 1 => write!(f, "||{name}^"),
        _ => write!(f, "*.{name}"),
    }
}
