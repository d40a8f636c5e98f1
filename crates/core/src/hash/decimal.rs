//! Spellings in little flash. This reads the plain decimal numbers that ids are written in, and of
//! the other spellings only tells that a key may be one.

use crate::base::error::{Error, Result};
use crate::base::names::KeyType;

/// A loop's count. Firmware hides it from the compiler, which would unroll the loop.
#[inline(always)]
pub(super) fn rolled(count: usize) -> usize {
    if cfg!(target_os = "none") {
        core::hint::black_box(count)
    } else {
        count
    }
}

/// For key type text, false only for a key that spells nothing and is not ambiguous.
#[inline(always)]
pub(super) fn may_spell(key: &[u8]) -> bool {
    let &[first, a, b, c, d, ..] = key else {
        return true;
    };
    // An address has a colon or a dot among these four. This leaves a zero for each.
    let marks = u32::from_le_bytes([a, b, c, d]) & 0xebeb_ebeb ^ 0x2a2a_2a2a;
    first <= b'9' && (first != b'0' || key.len() == 8)
        || key.len() == 36
        || marks.wrapping_sub(0x0101_0101) & !marks & 0x8080_8080 != 0
}

/// Whether the key is an IPv4 address in the 16 bytes of an IPv6 one.
#[inline(always)]
pub(super) fn is_mapped(key: &[u8]) -> bool {
    matches!(key, [zeros @ .., 0xff, 0xff, _, _, _, _]
        if key.len() == 16 && zeros.iter().take(rolled(10)).all(|&byte| byte == 0))
}

/// What a sign or a dash adds to a [`shape`].
const DASH: u32 = 1 << 8;
/// What a letter of hex text adds.
const LETTER: u32 = 1 << 16;
/// The least that the dots and colons of an address add.
const ADDRESS: u8 = 7;
/// The shape of a key that has some other character.
const NONE: u32 = u32::MAX << 8 | 1;

/// The sum of what each character adds. Digits add nothing.
#[cfg_attr(target_os = "none", inline(never))]
fn shape(key: &[u8]) -> u32 {
    let (mut sum, mut last) = (0u32, 0);
    for &character in key {
        sum = sum.wrapping_add(match (character, character | 0x20) {
            (b'0'..=b'9', _) => 0,
            (b':', _) if last == b':' => ADDRESS.into(),
            (b':', _) => 1,
            (b'.', _) => 3,
            (b'-' | b'+', _) => DASH,
            (b'\\', _) | (_, b'a'..=b'f' | b'x') => LETTER,
            _ => return NONE,
        });
        last = character;
    }
    sum
}

/// Whether these 8 bytes may as well be a number's text as an integer.
#[inline(always)]
pub(super) fn is_ambiguous(key: &[u8]) -> bool {
    matches!(key, [first, ..] if key.len() == 8 && shape(key) == u32::from(*first < b'0') * DASH)
}

/// Says whether `key` is a plain decimal number, and puts that in `value`, which starts as zeros.
/// A key that may be another spelling is an error. `key_type` is `Hex` only if hex text is read.
#[inline(always)]
pub(super) fn read(key: &[u8], key_type: KeyType, value: &mut [u8; 8]) -> Result<bool> {
    let (Some(&first), sum) = (key.first(), shape(key)) else {
        return Ok(false);
    };
    let loose = key_type == KeyType::Int;
    if sum as u8 >= ADDRESS
        || sum as u16
            == if key_type == KeyType::Hex {
                0
            } else {
                u16::MAX
            }
        || sum as u16 == 4 * DASH as u16 && key.len() == 36
        || sum == DASH && (first == b'-' || loose)
        || is_mapped(key)
    {
        return Err(Error::NoSpellings);
    }
    if sum != 0 || first == b'0' && key.len() > 1 && !loose {
        return Ok(false);
    }
    for digit in key {
        let mut carry = u32::from(digit & 15);
        for byte in value.iter_mut().take(rolled(8)) {
            carry += u32::from(*byte) * 10;
            *byte = carry as u8;
            carry >>= 8;
        }
        if carry != 0 {
            return Err(Error::NoSpellings);
        }
    }
    // The number's own bytes may be a spelling in their turn.
    (shape(value) == NONE)
        .then_some(true)
        .ok_or(Error::NoSpellings)
}
