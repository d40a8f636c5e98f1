//! Text that spells an integer, a UUID or an IP address is the same key as that value.
//!
//! The parsers are written here because the standard ones take several times the flash. Tests hold
//! them to the standard ones.

use super::words::{GROUP, WIDE};
use crate::base::names::KeyType;

/// The most bytes that hex text may spell.
pub(crate) const ROOM: usize = if cfg!(target_os = "none") { 16 } else { 64 };

pub(super) type Room = [u8; ROOM];

/// A 1 in each byte of a word.
const EACH: u64 = u64::MAX / 255;

/// False only for a key that spells no integer, UUID or address. Most keys fail the first test.
#[inline(always)]
pub(crate) fn may_spell(key: &[u8]) -> bool {
    if cfg!(target_os = "none") {
        // This passes more keys on to the parsers, and takes far less flash.
        let (Some(&first), Some(last)) = (key.first(), key.last()) else {
            return false;
        };
        return first <= b'9' && last.is_ascii_digit()
            || key.len() == 36
            || key.len() == 16 && first == 0
            || key.iter().take(rolled(5)).any(|&byte| byte == b':');
    }
    let (Some(&head), Some(&tail)) = (key.first_chunk(), key.last_chunk()) else {
        return key.last().is_some_and(|last| (b'0'..=b'f').contains(last))
            && (key[0] <= b':' || key.get(1) == Some(&b':'));
    };
    let head = u32::from_le_bytes(head);
    if head == 0 && key.len() == 16 {
        return true;
    }
    let ends = u64::from(head) | u64::from(u32::from_le_bytes(tail)) << 32;
    let from_plus = ends.wrapping_sub(u64::from(b'+') * EACH);
    // All the characters of spellings are among the 64 from '+' on, and all but letters among 16.
    from_plus & (0xc0 * EACH) == 0 && {
        let colons = head ^ u32::from_le_bytes(*b"::::");
        let early_colon = colons.wrapping_sub(0x0101_0101) & !colons & 0x8080_8080 != 0;
        (from_plus & (0xf0 * EACH) == 0)
            | (key.len() == 36)
            | early_colon
            | (key.get(4) == Some(&b':'))
    }
}

/// Whether these 8 bytes may as well be a number's text as an integer.
#[inline(always)]
pub(super) fn is_ambiguous(key: &[u8]) -> bool {
    let ([b'+' | b'-', digits @ ..] | digits) = key;
    key.len() == 8 && digits.iter().all(u8::is_ascii_digit)
}

/// A loop's count. Firmware hides it from the compiler, which would unroll the loop.
#[inline(always)]
fn rolled(count: usize) -> usize {
    if cfg!(target_os = "none") {
        core::hint::black_box(count)
    } else {
        count
    }
}

/// `may_spell` for a group, given each key's first 8 bytes, as in `Hashed`. Vectors do this at
/// once. It lets through keys that start with capitals, which `may_spell` then turns away.
#[inline(always)]
pub(crate) fn any_may_spell(heads: &[u64; GROUP], are_words: bool) -> bool {
    heads.iter().fold(false, |any, &head| {
        // No spelling has a byte above 'f'. Nor have many small integers, so they get more care.
        any | if are_words {
            head.wrapping_sub(u64::from(b'+') * EACH) & (0xc0 * EACH) == 0
        } else {
            head.wrapping_add(u64::from(0x7f - b'f') * EACH) & (0x80 * EACH) == 0
        }
    })
}

/// The value of up to 19 digits with no sign and no needless zero.
#[inline(always)]
pub(crate) fn plain_number(text: &[u8]) -> Option<u64> {
    if !matches!(text, [b'0'] | [b'1'..=b'9', ..]) || text.len() > 19 {
        return None;
    }
    let (words, rest) = text.as_chunks();
    let mut sum = 0u64;
    for &word in words {
        let digits = u64::from_le_bytes(word) ^ (u64::from(b'0') * EACH);
        if (digits | digits.wrapping_add(6 * EACH)) & (0xf0 * EACH) != 0 {
            return None;
        }
        // Neighbours join into pairs of digits, then fours, then all eight.
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        sum = sum * 100_000_000
            + ((fours.wrapping_mul(10_000).wrapping_add(fours >> 32)) & 0xffff_ffff);
    }
    rest.iter().try_fold(sum, |sum, &digit| {
        Some(sum * 10 + u64::from(char::from(digit).to_digit(10)?))
    })
}

/// Puts the value that `key` spells, if it spells one, in `room`, and gives its length. Hex text
/// may be longer than the room. `key_type` is `Hex` only if hex text is to be read.
#[inline(always)]
pub(super) fn value_of(key: &[u8], key_type: KeyType, room: &mut Room) -> Option<usize> {
    let ([b'0', b'x' | b'X', digits @ ..] | [b'\\', b'x', digits @ ..] | digits) = key;
    if key_type == KeyType::Hex
        && !key.is_empty()
        && let Some(len) = hex(digits, 0, room)
    {
        Some(len)
    } else if key.len() == 16 && is_mapped(key) {
        (room.iter_mut().zip(key.get(12..)?)).for_each(|(to, from)| *to = *from);
        Some(4)
    } else if key.len() == 36 && key.get(8) == Some(&b'-') {
        hex(key, UUID_DASHES, room)
    } else {
        integer(key, key_type == KeyType::Int, room).or_else(|| address(key, room))
    }
}

/// Whether 16 bytes are an IPv4 address in the form of an IPv6 one.
#[inline(always)]
fn is_mapped(key: &[u8]) -> bool {
    let mut start = key.iter().zip(0..rolled(12));
    start.all(|(&byte, at)| byte == if at < 10 { 0 } else { 0xff })
}

/// Where a UUID's text has dashes.
const UUID_DASHES: u32 = 1 << 8 | 1 << 13 | 1 << 18 | 1 << 23;

#[cfg_attr(target_os = "none", inline(never))]
fn digit(character: u8) -> Option<u8> {
    char::from(character).to_digit(16).map(|digit| digit as u8)
}

/// Pairs of hex digits, with a dash at each set bit of `dashes`. Gives the number of bytes, which
/// may be more than `room` has.
fn hex(text: &[u8], mut dashes: u32, room: &mut Room) -> Option<usize> {
    let mut digits = 0;
    for &character in text {
        if dashes & 1 == 0 {
            let digit = digit(character)?;
            if let Some(byte) = room.get_mut(digits / 2) {
                *byte = *byte << 4 | digit;
            }
            digits += 1;
        } else if character != b'-' {
            return None;
        }
        dashes >>= 1;
    }
    (digits % 2 == 0).then_some(digits / 2)
}

/// A decimal integer. Unless `loose`, it has no plus sign and no needless zero.
#[cfg_attr(target_os = "none", inline(never))]
fn integer(text: &[u8], loose: bool, room: &mut Room) -> Option<usize> {
    let (sign, digits) = match text {
        [sign @ (b'-' | b'+'), digits @ ..] => (*sign, digits),
        digits => (0, digits),
    };
    let first = *digits.first()?;
    if !loose && (sign == b'+' || first == b'0' && text.len() > 1) {
        return None;
    }
    let value: &mut [u8; 16] = room.first_chunk_mut()?;
    if WIDE && let Some(number) = plain_number(text) {
        *value = u128::from(number).to_le_bytes();
        return Some(8);
    }
    // In two's complement, a byte at a time. `above` is what lies above the 16 bytes: 0 or -1.
    let (mut above, mut base) = (0, 0);
    for &digit in digits {
        let digit = char::from(digit).to_digit(10)? as i32;
        let mut carry = if sign == b'-' { -digit } else { digit };
        for byte in value.iter_mut().take(rolled(16)) {
            carry += i32::from(*byte) * base;
            *byte = carry as u8;
            carry >>= 8;
        }
        (above, base) = (above * 10 + carry, 10);
        if above != 0 && (above != -1 || value[15] < 0x80) {
            return None;
        }
    }
    let narrow = value[8..]
        .iter()
        .take(rolled(8))
        .all(|&byte| byte == above as u8)
        && (above == 0 || value[7] >= 0x80);
    Some(if narrow { 8 } else { 16 })
}

/// An IPv4 or IPv6 address, as `core::net` reads them.
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn address(text: &[u8], room: &mut Room) -> Option<usize> {
    let octets: &mut [u8; 16] = room.first_chunk_mut()?;
    // `gap` is the number of octets before "::", and `dotted` the number that were decimal.
    let (mut len, mut gap, mut dotted, mut rest) = (0, None, 0, text);
    if let [b':', b':', after @ ..] = text {
        (gap, rest) = (Some(0), after);
    }
    while !(rest.is_empty() && gap == Some(len)) {
        let (mut count, mut group, mut decimal) = (0, 0, 0);
        while let [first, after @ ..] = rest
            && let Some(digit) = digit(*first).map(u32::from)
        {
            // A letter or a needless zero makes it too large for a decimal octet.
            let spoilt = digit > 9 || count > 0 && group == 0;
            decimal = decimal * 10 + if spoilt { 256 } else { digit };
            (count, group, rest) = (count + 1, group << 4 | digit, after);
            if count > 4 {
                return None;
            }
        }
        let is_decimal = dotted > 0 || rest.first() == Some(&b'.');
        if count == 0 || is_decimal && decimal > 255 {
            return None;
        }
        if is_decimal {
            (group, dotted) = (decimal, dotted + 1);
        } else {
            *octets.get_mut(len)? = (group >> 8) as u8;
            len += 1;
        }
        *octets.get_mut(len)? = group as u8;
        len += 1;
        rest = match rest {
            [] => break,
            [b'.', after @ ..] => after,
            _ if is_decimal => return None,
            [b':', b':', after @ ..] if gap.is_none() => {
                gap = Some(len);
                after
            }
            [b':', after @ ..] => after,
            _ => return None,
        };
    }
    match gap {
        _ if dotted != 0 && dotted != 4 => None,
        None => (len == 16 || len == dotted).then_some(len),
        Some(gap) => {
            let zeros = 16 - len;
            for at in (gap..rolled(16).min(16)).rev() {
                let from = at.checked_sub(zeros).filter(|&from| from >= gap);
                octets[at % 16] = from.map_or(0, |from| octets[from % 16]);
            }
            (zeros > 0).then_some(16)
        }
    }
}
