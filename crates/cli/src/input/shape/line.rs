//! What one line looks like, and which flags read a line that holds more than a key.

use bstr::ByteSlice;

use crate::input::bytes::{trim, words};
use crate::input::names::{self, Name, is_address, is_number, is_word};

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Name(Name),
    Number,
    /// Letters and digits, as a user's name or a file's is.
    Word,
    /// It starts with this mark of a comment.
    Comment(&'static str),
    /// A word, and then a comment with this mark.
    Remarked(&'static str),
    /// A name, in a line that is not that name.
    Around(Shape),
    /// Anything else, such as a password, a sentence or a path.
    Free,
}

/// How a line differs from the name in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Padded,
    Remarked(&'static str),
    Hosts,
    /// A name, and then this delimiter, where a space stands for any white space.
    First(Name, u8),
    /// A count, a rank or a dash, and then a name.
    Second,
    /// `SHA1 (file) = digest`.
    Tagged,
    Quoted,
    /// It stands for many domains.
    Rule,
    /// It stands for many addresses.
    Range,
}

impl Look {
    /// Among other names, `any_host` takes whatever is written like a host's name as one.
    pub fn of(line: &[u8], any_host: bool) -> Self {
        let text = trim(line);
        match Self::of_trimmed(text, any_host) {
            Self::Name(_) | Self::Number if text.len() < line.len() => Self::Around(Shape::Padded),
            look => look,
        }
    }

    fn of_trimmed(text: &[u8], any_host: bool) -> Self {
        let name = |word: &[u8]| {
            Name::of(word).or((any_host && names::is_host(word)).then_some(Name::Domain))
        };
        if let Some(mark) = names::comment_mark(text) {
            return Self::Comment(mark);
        }
        // An address on the web may have commas, and careless ones have spaces.
        let ends = match Name::of(text) {
            Some(Name::Url) if !text.contains_str(" #") => &b"\t"[..],
            Some(Name::Url) => b"\t ",
            Some(name) => return Self::Name(name),
            None => b"\t ,;|",
        };
        let (first, rest) = text.split_at(text.find_byteset(ends).unwrap_or(text.len()));
        if let Some(shape) = of_many(text, first, |word| name(word) == Some(Name::Domain)) {
            return Self::Around(shape);
        }
        let second = words(rest).next().unwrap_or_default();
        let remark = names::comment_mark(second).filter(|_| rest[0].is_ascii_whitespace());
        Self::Around(match (name(first), rest.first(), remark) {
            (Some(name), None, _) => return Self::Name(name),
            (Some(_), _, Some(mark)) => Shape::Remarked(mark),
            (Some(Name::Address), Some(b' ' | b'\t'), _) if is_host_name(second) => Shape::Hosts,
            (Some(name), Some(&end), _) => Shape::First(name, end),
            (None, _, Some(mark @ ("#" | "//"))) if is_word(first) && second == mark.as_bytes() => {
                return match is_number(first) {
                    true => Self::Around(Shape::Remarked(mark)),
                    false => Self::Remarked(mark),
                };
            }
            (None, None, _) if is_number(text) => return Self::Number,
            (None, None, _) if is_word(text) => return Self::Word,
            (None, ..) => match of_inner(text, first, name) {
                Some(shape) => shape,
                None => return Self::Free,
            },
        })
    }
}

fn is_host_name(word: &[u8]) -> bool {
    names::is_host(word) || is_word(word) && word[0].is_ascii_alphabetic()
}

/// The shape of a line that stands for many names. `first` is its first field.
fn of_many(text: &[u8], first: &[u8], is_domain: impl Fn(&[u8]) -> bool) -> Option<Shape> {
    const SETTINGS: [&str; 6] = [
        "[Adblock",
        "address=/",
        "server=/",
        "local=/",
        "local-zone: ",
        "local-data: ",
    ];
    let starts_domain = |start: &&str| {
        let rest = text.strip_prefix(start.as_bytes());
        rest.is_some_and(|rest| {
            let name = &rest[..rest.find_byteset("^$/|: \t,").unwrap_or(rest.len())];
            is_domain(name) && (start.contains('|') || start.len() + name.len() == first.len())
        })
    };
    let is_rule = SETTINGS
        .iter()
        .any(|start| text.starts_with(start.as_bytes()))
        || ["||", "@@||", "||*.", "*.", "+.", "."]
            .iter()
            .any(starts_domain)
        || text.starts_with(b"||") && text.ends_with(b"^")
        || (text.split_once_str("##")).is_some_and(|(site, _)| is_domain(site));
    let is_block =
        |(start, bits): (&[u8], &[u8])| is_address(start) && (is_number(bits) || is_address(bits));
    let is_span = |(start, rest): (&[u8], &[u8])| {
        is_address(start.trim_ascii_end()) && words(rest).next().is_some_and(is_address)
    };
    let is_range = first.split_once_str("/").is_some_and(is_block)
        || text.split_once_str("-").is_some_and(is_span);
    (is_rule.then_some(Shape::Rule)).or(is_range.then_some(Shape::Range))
}

/// The shape of a line whose name is not its whole first field.
fn of_inner(text: &[u8], first: &[u8], name: impl Fn(&[u8]) -> Option<Name>) -> Option<Shape> {
    let is_digest = |word: &[u8]| word.len() >= 16 && word.iter().all(u8::is_ascii_hexdigit);
    let after = text[first.len()..].trim_ascii_start();
    let quoted = text.trim_start_with(|c| "[-( ".contains(c));
    if (text.split_once_str(":")).is_some_and(|(hash, count)| is_digest(hash) && is_number(count)) {
        Some(Shape::First(Name::Digest, b':'))
    } else if first.len() < text.len() && is_digest(first.strip_prefix(b"\\").unwrap_or(first)) {
        Some(Shape::First(Name::Digest, text[first.len()]))
    } else if (text.rsplit_once_str("= "))
        .is_some_and(|(tag, hash)| tag.contains(&b')') && is_digest(hash))
    {
        Some(Shape::Tagged)
    } else if (is_number(first) || first == b"-") && name(after).is_some() {
        Some(Shape::Second)
    } else if let [quote @ (b'"' | b'\''), inside @ ..] = quoted {
        let inside = &inside[..inside.find_byte(*quote)?];
        let is_many = || of_many(inside, inside, |word| name(word).is_some()).is_some();
        (name(inside).is_some() || is_many()).then_some(Shape::Quoted)
    } else {
        let (before, _) = text.split_once_str("#")?;
        name(before).map(|_| Shape::Remarked("#"))
    }
}

impl Shape {
    /// Says what is wrong with such a key, and how to read it. `flags` go with any that it names.
    pub fn advice(self, is_line: bool, flags: &str) -> String {
        let reads = |what: &str, given: &str, key: &str| match is_line {
            true => format!("looks like {what}; {given}{flags} reads {key}"),
            false => format!("looks like {what}; check --column and --delimiter"),
        };
        let words = "--delimiter whitespace";
        match self {
            Self::Padded => "has white space around it; --trim drops that".to_owned(),
            Self::Remarked(mark) => format!("ends in a comment; --comment '{mark}' drops that"),
            Self::Hosts if is_line => format!(
                "looks like a hosts file's; --column 2- {words} --comment '#' reads its names, and so does a filter built with --key-type domain"
            ),
            Self::Hosts => reads("an address and a name", "", ""),
            Self::First(name, end) => {
                let delimiter = match end {
                    b' ' => words.to_owned(),
                    b'\t' => "--delimiter tab".to_owned(),
                    b':' | b',' => format!("--delimiter {}", char::from(end)),
                    _ => format!("--delimiter '{}'", char::from(end)),
                };
                match name {
                    Name::Digest => {
                        let given = format!("--column 1 {delimiter} --key-type hex");
                        reads("a digest and more", &given, "the digest")
                    }
                    _ => reads(
                        "several fields",
                        &format!("--column 1 {delimiter}"),
                        "the first",
                    ),
                }
            }
            Self::Second => reads("two fields", &format!("--column 2 {words}"), "the second"),
            Self::Tagged => reads(
                "a file's name and its digest",
                "--column 2 --delimiter = --key-type hex",
                "the digest",
            ),
            Self::Quoted if is_line => format!(
                "is in quotation marks; --column 1{flags} reads what is inside double ones, and \
                 `tr -d` removes others"
            ),
            Self::Quoted => "is in quotation marks that are not the table's own".to_owned(),
            Self::Rule => {
                "is a rule for many domains; a filter built with --key-type domain reads it"
                    .to_owned()
            }
            Self::Range => {
                "is a range of addresses; a filter built with --key-type ip reads it".to_owned()
            }
        }
    }
}
