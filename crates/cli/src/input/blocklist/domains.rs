//! The lines of plain lists of names, hosts files, ad blockers' lists and dnsmasq's settings.

use bstr::ByteSlice;

use super::{Found, Line, Role};
use crate::input::bytes::words;
use crate::input::names;

/// The names that every hosts file gives to its own machine and network.
const OWN_NAMES: [&str; 8] = [
    "localhost",
    "localhost.localdomain",
    "localhost4",
    "localhost4.localdomain4",
    "localhost6",
    "localhost6.localdomain6",
    "local",
    "broadcasthost",
];

/// What stands between the sites and the page's element in a cosmetic rule.
const COSMETIC: [&str; 9] = [
    "##", "#@#", "#?#", "#@?#", "#$#", "#@$#", "#$?#", "#%#", "#@%#",
];

#[derive(Clone, Copy)]
enum Reach {
    Alone,
    AndUnder,
    Under,
}

fn found<'a>(spelling: &'a [u8], name: &'a [u8], reach: Reach, role: Role) -> Found<'a> {
    let text: [&[u8]; 3] = match reach {
        Reach::Alone => [b"", name, b""],
        Reach::AndUnder => [b"||", name, b"^"],
        Reach::Under => [b"*.", name, b""],
    };
    Found {
        spelling,
        text,
        role,
    }
}

#[derive(Default)]
pub struct Domains {
    /// Whether the source is an ad blocker's list, in which a line may be any part of a URL.
    is_adblock: bool,
}

impl Domains {
    pub fn read<'a>(&mut self, line: &'a [u8], mut add: impl FnMut(Found<'a>)) -> Line {
        let first = words(line).next().unwrap_or_default();
        let is_setting = |name: &&str| line.starts_with(name.as_bytes());
        if names::is_word(line) && !self.is_adblock && line[0] != b'.' {
            add(found(line, line, Reach::Alone, Role::Listed));
            Line::Read
        } else if line.starts_with(b"!") || line.starts_with(b"[") && line.ends_with(b"]") {
            self.is_adblock |= line
                .get(..8)
                .is_some_and(|it| it.eq_ignore_ascii_case(b"[adblock"));
            Line::Read
        } else if is_cosmetic(first) {
            Line::Narrow
        } else if line.is_empty() || names::comment_mark(line).is_some() {
            Line::Read
        } else if ["address=/", "server=/", "local=/"].iter().any(is_setting) {
            dnsmasq(first, add)
        } else if line.starts_with(b"|") || line.starts_with(b"@@") {
            self.is_adblock = true;
            rule(before_remark(line), add)
        } else {
            self.names(line, add)
        }
    }

    /// One name, or an address and its names.
    fn names<'a>(&self, line: &'a [u8], mut add: impl FnMut(Found<'a>)) -> Line {
        let text = line.split_str("#").next().unwrap_or_default();
        let mut all = words(text).take_while(|word| names::comment_mark(word).is_none());
        let (first, mut all) = (all.next().unwrap_or_default(), all.peekable());
        if is_address(first) && all.peek().is_some() {
            let is_own = |name: &[u8]| {
                (OWN_NAMES.iter()).any(|own| name.eq_ignore_ascii_case(own.as_bytes()))
                    || name.starts_with(b"ip6-") && !name.contains(&b'.')
                    || is_address(name)
            };
            for name in all.filter(|name| !is_own(name)) {
                add(found(name, name, Reach::Alone, Role::Listed));
            }
            return Line::Read;
        }
        let (name, reach) = match first {
            [b'*', b'.', name @ ..] => (name, Reach::Under),
            [b'+', b'.', name @ ..] => (name, Reach::AndUnder),
            [b'.', name @ ..] if !self.is_adblock => (name, Reach::AndUnder),
            name => (name, Reach::Alone),
        };
        let is_pattern = line.starts_with(b"/")
            || self.is_adblock && line.find_byteset("/*^$|?=&").is_some() && !is_whole(name)
            || self.is_adblock && all.peek().is_none() && is_fragment(name);
        if let Some(name) = name.strip_suffix(b"^").filter(|name| is_whole(name)) {
            add(found(first, name, Reach::AndUnder, Role::Listed));
        } else if is_pattern {
            return Line::Narrow;
        } else if all.peek().is_some() {
            return Line::Wrong("is not a domain name; if it is a table's row, pass --column");
        } else {
            add(found(first, name, reach, Role::Listed));
        }
        Line::Read
    }
}

fn is_address(word: &[u8]) -> bool {
    names::is_address(word.split_str("%").next().unwrap_or_default())
}

/// Whether a rule's pattern is a name, and not a piece of one such as `-ads.` or `_banner_`.
fn is_whole(pattern: &[u8]) -> bool {
    names::is_word(pattern) && !is_fragment(pattern)
}

fn is_fragment(pattern: &[u8]) -> bool {
    let is_loose = |byte: &u8| b".-".contains(byte);
    pattern.first().is_some_and(is_loose)
        || pattern
            .last()
            .is_some_and(|last| is_loose(last) || *last == b'_')
        || pattern.contains_str("..")
}

/// A row of `#` is a comment in a hosts file, and so is `##Title`.
fn is_cosmetic(word: &[u8]) -> bool {
    let Some(at) = word.find_byteset("#$") else {
        return false;
    };
    let rest = &word[at..];
    match rest {
        [b'#', b'#', next, ..] if at == 0 => b".[".contains(next),
        [b'$', b'$', ..] | [b'$', b'@', b'$', ..] => true,
        _ => (COSMETIC.iter()).any(|mark| rest.starts_with(mark.as_bytes()) && word != b"##"),
    }
}

fn before_remark(line: &[u8]) -> &[u8] {
    let mut marks = line.find_iter("#").chain(line.find_iter("!"));
    let remark = marks.find(|&at| line[..at].last().is_some_and(u8::is_ascii_whitespace));
    line[..remark.unwrap_or(line.len())].trim_ascii_end()
}

/// `address=/one/two/target`. With `server`, the target `#` undoes another line.
fn dnsmasq<'a>(setting: &'a [u8], mut add: impl FnMut(Found<'a>)) -> Line {
    let start = setting.find_byte(b'/').map_or(0, |at| at + 1);
    let Some((all, target)) = setting[start..].rsplit_once_str("/") else {
        return Line::Wrong("has no / after its domain");
    };
    if setting.starts_with(b"server") && target == b"#" {
        return Line::Narrow;
    }
    for domain in all.split_str("/") {
        add(match domain {
            [b'*', b'.', name @ ..] => found(domain, name, Reach::Under, Role::Listed),
            [b'.', name @ ..] | name => found(domain, name, Reach::AndUnder, Role::Listed),
        });
    }
    Line::Read
}

/// An ad blocker's rule or exception: a pattern, and perhaps options after `$`.
fn rule<'a>(line: &'a [u8], mut add: impl FnMut(Found<'a>)) -> Line {
    let allowing = line.strip_prefix(b"@@");
    let body = allowing.unwrap_or(line);
    let (pattern, options) = body.split_once_str("$").unwrap_or((body, b""));
    let (mut is_important, mut is_revoked) = (false, false);
    for option in options.split_str(",") {
        match option {
            b"important" => is_important = true,
            b"badfilter" => is_revoked = true,
            b"all" | b"" => {}
            _ => return Line::Narrow,
        }
    }
    let (open, reach) = match pattern {
        [b'|', b'|', b'*', b'.', rest @ ..] | [b'*', b'.', rest @ ..] => (rest, Reach::Under),
        [b'|', b'|', rest @ ..] => (rest, Reach::AndUnder),
        [b'|', rest @ ..] | rest => (rest, Reach::Alone),
    };
    let name = match open {
        [name @ .., b'.', b'^'] | [name @ .., b'^', b'|'] | [name @ .., b'^' | b'|'] | name => name,
    };
    if name.is_empty() || name.iter().any(u8::is_ascii_whitespace) && !name.contains(&b'/') {
        return Line::Wrong("is not a rule about a domain name");
    }
    // With no `^`, a lone word is only the start of a name.
    if !is_whole(name) || name.len() == open.len() && !name.contains(&b'.') {
        return Line::Narrow;
    }
    let role = match (allowing.is_some(), is_important) {
        (true, _) if is_revoked => Role::Revoked,
        (false, _) if is_revoked => return Line::Narrow,
        (true, true) => Role::ImportantException,
        (true, false) => Role::Exception,
        (false, true) => Role::Important,
        (false, false) => Role::Listed,
    };
    add(found(line, name, reach, role));
    Line::Read
}
