//! Blocks of addresses. An IPv6 block's level is its prefix length, and an IPv4 block's is 129 more.

use core::fmt;
use core::net::{Ipv4Addr, Ipv6Addr};

use super::levels::{FIRST_V4, Levels};
use super::{Entry, READS_WIDE};
use crate::base::error::Result;
use crate::base::names::KeyType;
use crate::hash::spelling::{self, ROOM};

pub(super) fn is_single(level: u8) -> bool {
    level == FIRST_V4 - 1 || level == FIRST_V4 + 32
}

/// Whether a key is an IPv6 address's octets, and not text of the same length. Of the addresses in
/// use, only those in 2000::/4 could be printable throughout, and no address's text starts so.
pub(super) fn is_binary(key: &[u8]) -> bool {
    let is_printable = |byte: &u8| (b' '..=b'~').contains(byte);
    key.len() == 16 && (key[0] < b'0' || !key.iter().all(is_printable))
}

/// A run of addresses of one family. An IPv4 address is held as the IPv6 one that it maps to.
#[derive(Clone, Copy)]
pub(super) struct Span {
    first: u128,
    last: u128,
}

const MAPPED: u128 = 0xffff << 32;

fn is_mapped(address: u128) -> bool {
    address >> 32 == MAPPED >> 32
}

fn of_octets(octets: &[u8]) -> Option<u128> {
    let start = match octets.len() {
        4 => MAPPED >> 32,
        16 => 0,
        _ => return None,
    };
    Some((octets.iter()).fold(start, |bits, &octet| bits << 8 | u128::from(octet)))
}

fn split(text: &[u8], mark: u8) -> Option<(&[u8], &[u8])> {
    let at = text.iter().position(|&byte| byte == mark)?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}

/// An address's text, and the number of bits in its family's addresses.
fn address(text: &[u8]) -> Option<(u128, u32)> {
    let ([b'[', text @ .., b']'] | text) = text;
    let (text, zone) = split(text, b'%').map_or((text, None), |(text, zone)| (text, Some(zone)));
    let mut room = [0; ROOM];
    let len = spelling::address(text, &mut room)?;
    let is_zone = |zone: &[u8]| len == 16 && !zone.is_empty();
    zone.is_none_or(is_zone)
        .then_some((of_octets(room.get(..len)?)?, len as u32 * 8))
}

/// The bits that a prefix length or an IPv4 netmask leaves free, as a mask.
fn host_mask(text: &[u8], bits: u32) -> Option<u128> {
    let free = match text {
        [b'0'..=b'9'] | [b'1'..=b'9', _] | [b'1', _, _] => {
            bits.checked_sub(str::from_utf8(text).ok()?.parse().ok()?)?
        }
        _ => {
            let mask = address(text).filter(|mask| (mask.1, bits) == (32, 32))?.0 as u32;
            (mask.leading_ones() == mask.count_ones()).then_some(mask.count_zeros())?
        }
    };
    Some(u128::MAX.unbounded_shr(128 - free))
}

impl Span {
    fn single(address: u128) -> Self {
        Self {
            first: address,
            last: address,
        }
    }

    pub(super) fn of_octets(octets: &[u8]) -> Option<Self> {
        of_octets(octets).map(Self::single)
    }

    /// An address, `address/length`, `address/netmask` or `first-last`.
    #[inline(never)]
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        if READS_WIDE && let Some((start, length)) = split(text, b'/') {
            let (start, bits) = address(start)?;
            let free = host_mask(length, bits)?;
            return Some(Self {
                first: start & !free,
                last: start | free,
            });
        }
        if let Some((only, _)) = address(text) {
            return Some(Self::single(only));
        }
        let (first, last) = split(text, b'-').filter(|_| READS_WIDE)?;
        let (first, last) = (address(first.trim_ascii())?, address(last.trim_ascii())?);
        let is_one_family = first.1 == last.1 || is_mapped(first.0) && is_mapped(last.0);
        (first.0 <= last.0 && is_one_family).then_some(Self {
            first: first.0,
            last: last.0,
        })
    }

    /// Visits the fewest blocks that make up the span, until an answer is false.
    #[inline]
    pub(super) fn all(self, visit: &mut impl FnMut(Entry<'_>) -> Result<bool>) -> Result<bool> {
        let (is_v4, mut first) = (is_mapped(self.first) && is_mapped(self.last), self.first);
        loop {
            let free = match (self.last - first).checked_add(1) {
                _ if !READS_WIDE => 0,
                Some(count) => count.checked_ilog2().unwrap_or(0),
                None => 128,
            };
            let (free, octets) = (free.min(first.trailing_zeros()), first.to_be_bytes());
            let (level, bytes) = match is_v4 {
                true => (FIRST_V4 + 32, &octets[12..]),
                false => (128, &octets[..]),
            };
            let found = visit(Entry {
                key_type: KeyType::Ip,
                level: level - free as u8,
                bytes,
            })?;
            let end = first | u128::MAX.unbounded_shr(128 - free);
            if !found || end == self.last {
                return Ok(found);
            }
            first = end + 1;
        }
    }
}

/// The level of the block that holds every address of an entry's family.
fn widest(entry: Entry<'_>) -> u8 {
    if entry.bytes.len() == 4 { FIRST_V4 } else { 0 }
}

#[inline(always)]
pub(super) fn any_around(
    own: Entry<'_>,
    levels: &Levels,
    mut visit: impl FnMut(Entry<'_>) -> Result<bool>,
) -> Result<bool> {
    for level in levels.between(widest(own), own.level) {
        // Whole words, since a hash that loads a word from bytes just stored would stall.
        let (mut words, mut kept) = ([[0; 4]; 4], u32::from(level - widest(own)));
        for (to, from) in words.iter_mut().zip(own.bytes.as_chunks().0) {
            *to = (u32::from_be_bytes(*from) & !u32::MAX.unbounded_shr(kept)).to_be_bytes();
            kept = kept.saturating_sub(32);
        }
        let bytes = words.as_flattened().get(..own.bytes.len());
        if visit(Entry {
            level,
            bytes: bytes.unwrap_or_default(),
            ..own
        })? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn show(entry: Entry<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let bits = of_octets(entry.bytes).unwrap_or(0);
    match entry.bytes.len() {
        4 => write!(f, "{}", Ipv4Addr::from_bits(bits as u32))?,
        _ => write!(f, "{}", Ipv6Addr::from_bits(bits))?,
    }
    match is_single(entry.level) {
        true => Ok(()),
        false => write!(f, "/{}", entry.level - widest(entry)),
    }
}
