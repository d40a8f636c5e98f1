//! Text that is plainly one thing: an address, a digest, a number or a comment.

use std::net::IpAddr;

use bstr::ByteSlice;

/// A sort of key that has a syntax, so that anything beside it on a line is not part of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    Address,
    Digest,
    Uuid,
    Email,
    Url,
    Domain,
}

impl Name {
    pub fn of(word: &[u8]) -> Option<Self> {
        let is_hex = |part: &[u8]| part.iter().all(u8::is_ascii_hexdigit);
        let groups = || {
            word.split_str("-")
                .map(|part| is_hex(part).then_some(part.len()))
        };
        if is_url(word) {
            Some(Self::Url)
        } else if word.len() >= 32 && is_hex(word) && !is_number(word) {
            Some(Self::Digest)
        } else if word.len() == 36 && groups().eq([8, 4, 4, 4, 12].map(Some)) {
            Some(Self::Uuid)
        } else if is_address(word) {
            Some(Self::Address)
        } else if let Some((user, host)) = word.split_once_str("@") {
            let is_plain = |byte: &u8| is_in_word(byte) || b"+%'=".contains(byte);
            let is_user = user.first().is_some_and(is_in_word) && user.iter().all(is_plain);
            (is_user && is_host(host)).then_some(Self::Email)
        } else {
            is_domain(word).then_some(Self::Domain)
        }
    }
}

fn is_url(text: &[u8]) -> bool {
    let scheme = text
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    scheme > 0 && text[scheme..].starts_with(b"://")
}

pub fn is_address(word: &[u8]) -> bool {
    word.to_str()
        .is_ok_and(|word| word.parse::<IpAddr>().is_ok())
}

/// Whether `word` is written as a host's name is. So are many files' names.
pub fn is_host(word: &[u8]) -> bool {
    let word = word.strip_suffix(b".").unwrap_or(word);
    let is_label = |label: &[u8]| !label.is_empty() && label.iter().all(is_in_word);
    let top = word.rsplit_once_str(".").map(|parts| parts.1);
    top.is_some_and(|top| top.len() > 1 && !top[0].is_ascii_digit())
        && word.split_str(".").all(is_label)
}

/// A host's name with an ending that few files have. Most names on any list of domains do.
fn is_domain(word: &[u8]) -> bool {
    const COMMON: [&str; 24] = [
        "com", "net", "org", "edu", "gov", "mil", "int", "info", "biz", "xyz", "top", "online",
        "site", "shop", "store", "club", "live", "cloud", "dev", "pro", "arpa", "example", "test",
        "invalid",
    ];
    const OF_FILES: [&str; 12] = [
        "cc", "cs", "db", "go", "gz", "js", "md", "py", "rb", "rs", "sh", "ts",
    ];
    let top = word
        .rsplit_str(".")
        .find(|label| !label.is_empty())
        .unwrap_or_default();
    let is_in = |all: &[&str]| {
        all.iter()
            .any(|one| top.eq_ignore_ascii_case(one.as_bytes()))
    };
    let is_country = top.len() == 2 && top.iter().all(u8::is_ascii_alphabetic) && !is_in(&OF_FILES);
    (is_country || is_in(&COMMON)) && is_host(word)
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"._-".contains(byte)
}

/// Letters, digits, dots, hyphens and underscores.
pub fn is_word(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(is_in_word)
}

/// An integer, in decimal.
pub fn is_number(text: &[u8]) -> bool {
    let ([b'-' | b'+', digits @ ..] | digits) = text;
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

/// The integer in `7.0`, as pandas writes those of a column that has a gap.
pub fn before_point_zero(text: &[u8]) -> Option<&[u8]> {
    let (whole, fraction) = text.split_once_str(".")?;
    let is_zero = !fraction.is_empty() && fraction.iter().all(|&digit| digit == b'0');
    (is_zero && is_number(whole)).then_some(whole)
}

/// The mark with which a line starts, if lists have comments that start so.
pub fn comment_mark(line: &[u8]) -> Option<&'static str> {
    let marks = ["#", "//", "!", ";"];
    marks
        .into_iter()
        .find(|mark| line.starts_with(mark.as_bytes()))
}

/// Whether a line reads as a comment, which a hashtag, a colour and a server's path do not.
pub fn is_comment(line: &[u8]) -> bool {
    let Some(mark) = comment_mark(line) else {
        return false;
    };
    let text = line.trim_start_with(|c| mark.contains(c));
    let is_spaced = text.first().is_some_and(u8::is_ascii_whitespace);
    let is_phrase = text.contains(&b' ') && !text[0].is_ascii_digit();
    (is_spaced || mark == "#" && is_phrase) && text.iter().any(u8::is_ascii_alphabetic)
}
