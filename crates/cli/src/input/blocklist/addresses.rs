//! The lines of feeds of addresses: an address, a block or a range, and then any other fields.

use std::fmt::Write;
use std::net::{Ipv4Addr, SocketAddr};

use bstr::ByteSlice;

use super::{Found, Line, Role};
use crate::input::names;

const DELIMITERS: &str = " \t,;|#";

/// A line's first field, and what follows the delimiters after it.
fn split(line: &[u8]) -> (&[u8], &[u8]) {
    let (field, rest) = line.split_at(line.find_byteset(DELIMITERS).unwrap_or(line.len()));
    let start = rest.find_not_byteset(" \t,|").unwrap_or(rest.len());
    (field, &rest[start..])
}

/// An IPv4 address. A zero before a number is octal to some programs, so it is taken as padding
/// only where each number has three digits.
fn v4(text: &[u8]) -> Option<Ipv4Addr> {
    let text = text.to_str().ok()?;
    let number = |at: usize| text.get(at..at + 3)?.parse().ok();
    match text.split('.').map(str::len).eq([3; 4]) {
        true => Some([number(0)?, number(4)?, number(8)?, number(12)?].into()),
        false => text.parse().ok(),
    }
}

/// `room` is for an entry that has to be spelled anew.
pub fn read<'a>(line: &'a [u8], room: &'a mut String, mut add: impl FnMut(Found<'a>)) -> Line {
    if line.is_empty() || names::comment_mark(line).is_some() {
        return Line::Read;
    }
    let (role, line) = match line.strip_prefix(b"@@") {
        Some(rest) => (Role::Exception, rest),
        None => (Role::Listed, line),
    };
    // PeerGuardian's lists have a name and a colon before each range.
    let is_range = |text: &[u8]| (text.split_once_str("-")).is_some_and(|it| v4(it.0).is_some());
    let line = match line.rsplit_once_str(":") {
        Some((name, range)) if is_range(range) && !name.contains_str("::") => range,
        _ => line,
    };
    let (mut spelling, mut rest) = split(line);
    // A range may have spaces around its dash.
    for _ in 0..2 {
        let (next, after) = split(rest);
        let last = next.strip_prefix(b"-").unwrap_or(next);
        let is_end = |text: &[u8]| v4(text).is_some() || names::is_address(text);
        let goes_on = match (spelling.ends_with(b"-"), next) {
            (false, b"-") => is_end(split(after).0),
            (is_open, _) => is_open == (last.len() == next.len()) && is_end(last),
        };
        if goes_on {
            (spelling, rest) = (&line[..line.len() - rest.len() + next.len()], after);
        }
    }
    let (second, after) = split(rest);
    let ends = spelling.split_once_str("-");
    let ends = ends.and_then(|(first, last)| v4(first.trim_ascii()).zip(v4(last.trim_ascii())));
    let socket = || spelling.to_str().ok()?.parse::<SocketAddr>().ok();
    room.clear();
    let _never_fails = if let Some((first, last)) = ends {
        write!(room, "{first}-{last}")
    } else if let (Some(first), Some(last), Some(length)) = (v4(spelling), v4(second), bits(after))
        && (first.to_bits() ^ last.to_bits()) == u32::MAX.unbounded_shr(length)
    {
        // DShield's has a block's first address, its last and its prefix length.
        write!(room, "{first}/{length}")
    } else if v4(second).is_some() || names::is_address(second) {
        return Line::Wrong(
            "has two addresses; write a range as FIRST-LAST, or choose one with --column",
        );
    } else if let Some(address) = v4(spelling).map(Into::into).or(socket().map(|it| it.ip())) {
        write!(room, "{address}")
    } else {
        Ok(())
    };
    let text = match room.is_empty() {
        true => spelling,
        false => room.as_bytes(),
    };
    // The library would take four bytes for an IPv4 address's octets as well.
    let padding: &[u8] = if text.len() == 4 || text == b"::" {
        b"0"
    } else {
        b""
    };
    add(Found {
        spelling,
        text: [padding, text, b""],
        role,
    });
    Line::Read
}

fn bits(fields: &[u8]) -> Option<u32> {
    let length = split(fields).0.to_str().ok()?.parse().ok();
    length.filter(|&length| length <= 32)
}
