//! Spellings in little flash. This reads the plain decimal numbers that ids are written in, and of
//! the other spellings only tells that a key may be one.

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
    key.len() == 16
        && key
            .iter()
            .zip(0..12)
            .all(|(&byte, at)| byte == if at < 10 { 0 } else { 0xff })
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
        let weight = if character.is_ascii_digit() {
            0
        } else if character == b':' {
            if last == b':' { ADDRESS.into() } else { 1 }
        } else if character == b'.' {
            3
        } else if character.wrapping_sub(b'+') & !2 == 0 {
            DASH
        } else if (character | 0x20).wrapping_sub(b'a') < 6 || character | 0x24 == b'|' {
            LETTER
        } else {
            return NONE;
        };
        sum = sum.wrapping_add(weight);
        last = character;
    }
    sum
}

/// Whether these 8 bytes may as well be a number's text as an integer.
#[inline(always)]
pub(super) fn is_ambiguous(key: &[u8]) -> bool {
    matches!(key, [first, ..] if key.len() == 8 && shape(key) == u32::from(*first < b'0') * DASH)
}

/// What `read` finds in a key.
#[derive(Clone, Copy)]
pub(super) enum Reading {
    Nothing,
    Number,
    /// It may be another spelling.
    Unread,
}

/// Puts a plain decimal number in `value`, which starts as zeros. `key_type` is `Hex` only if hex
/// text is read.
#[inline(always)]
pub(super) fn read(key: &[u8], key_type: KeyType, value: &mut [u8; 8]) -> Reading {
    let (sum, &[first, ..]) = (shape(key), key) else {
        return Reading::Nothing;
    };
    let loose = key_type == KeyType::Int;
    if sum as u8 >= ADDRESS
        || sum as u16 == 0 && key_type == KeyType::Hex
        || sum as u16 == 4 * DASH as u16 && key.len() == 36
        || sum == DASH && (first == b'-' || loose)
        || key.len() == 16 && matches!(key, [0, _, _, _, _, 0, _, _, _, 0, 0xff, 0xff, ..])
    {
        return Reading::Unread;
    }
    if sum != 0 || first == b'0' && key.len() > 1 && !loose {
        return Reading::Nothing;
    }
    for digit in key {
        let (mut carry, mut at) = (u32::from(digit & 15), rolled(0));
        while let Some(byte) = value.get_mut(at) {
            carry += u32::from(*byte) * 10;
            (*byte, carry, at) = (carry as u8, carry >> 8, at + 1);
        }
        if carry != 0 {
            return Reading::Unread;
        }
    }
    // The number's own bytes may be a spelling in their turn.
    if shape(value) == NONE {
        Reading::Number
    } else {
        Reading::Unread
    }
}
