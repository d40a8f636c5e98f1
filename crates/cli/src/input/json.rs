//! Takes one field from each object of JSON lines.

use std::borrow::Cow;
use std::fmt;

use anyhow::{Context, Result, anyhow, bail};
use serde_core::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::batch::{Batch, Keyless, Origin, Span};
use super::bytes::{quote, quote_all, without_bom};
use super::lines::Lines;
use super::options::Options;
use super::text::Ahead;

/// The first line that says anything must start within this many bytes.
const MAX_HEAD: usize = 1 << 20;

pub struct Json {
    lines: Lines,
    path: String,
    options: Options,
    keyless: Keyless,
    /// The first object's fields, until some object turns out to have the one wanted.
    fields: Option<Vec<String>>,
    has_field: bool,
}

/// Whether the text starts as an object, or a list of objects, does.
pub fn is_next(text: &mut Ahead, options: &Options) -> Result<bool> {
    let verdict = |start: &[u8]| {
        let mut lines = start.split(|byte| b"\r\n".contains(byte)).map(without_bom);
        let line = lines.find(|line| !line.trim_ascii().is_empty() && !options.is_comment(line))?;
        let from_line = &start[line.as_ptr().addr() - start.as_ptr().addr()..];
        // Until the line is whole, it may yet prove to be a BOM or a comment.
        if from_line.len() == line.len() && line.len() < 64 {
            return None;
        }
        starts_as_json(from_line)
    };
    let start = text.peek_until(|start| start.len() > MAX_HEAD || verdict(start).is_some())?;
    let whole = || verdict(&[start, b"\n"].concat());
    Ok(verdict(start).or_else(whole).unwrap_or(false))
}

fn starts_as_json(text: &[u8]) -> Option<bool> {
    let mut marks = text.iter().filter(|byte| !byte.is_ascii_whitespace());
    Some(match marks.next()? {
        b'{' => matches!(marks.next()?, b'"' | b'}'),
        b'[' => *marks.next()? == b'{',
        _ => false,
    })
}

impl Json {
    pub fn new(text: Ahead, path: String, options: &Options) -> Result<Self> {
        Ok(Self {
            lines: Lines::new(text)?,
            path,
            options: options.clone(),
            keyless: Keyless::default(),
            fields: None,
            has_field: false,
        })
    }

    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        batch.origin = Origin::Json;
        let path = &self.path;
        let more = self.lines.cut(&mut batch.rows.bytes, |bytes, line| {
            let object = without_bom(&bytes[line.text.clone()]);
            if object.trim_ascii().is_empty() || self.options.is_comment(object) {
                return Ok(());
            }
            let at_line = || format!("line {}", line.number);
            let value = find(object, path).with_context(at_line)?;
            self.has_field |= value.is_some();
            if !self.has_field && self.fields.is_none() {
                self.fields = Some(fields(object));
            }
            match value.map(RawValue::get) {
                None | Some("null") => self.keyless.add(line.number),
                Some(value) => {
                    let key = spelling(value, path).with_context(at_line)?;
                    batch.text.push(key.as_bytes());
                    batch.places.push(line.number);
                    if self.options.keep_rows {
                        let start = line.text.end - object.len();
                        batch.rows.spans.push(Span::new(start..line.end));
                    }
                }
            }
            Ok(())
        })?;
        if more && self.lines.ended() {
            if let (false, Some(fields)) = (self.has_field, &self.fields) {
                bail!(
                    "no object has the field {path:?}. The first one's fields are {}",
                    quote_all(fields)
                );
            }
            let what = format_args!("a null or no field {path:?}");
            self.keyless.report(what, batch);
        }
        Ok(more)
    }
}

/// A string's text, or any other value as it is written, so that no digit of a number is lost.
fn spelling<'a>(value: &'a str, path: &str) -> Result<Cow<'a, str>> {
    Ok(match value.as_bytes()[0] {
        b'"' if !value.contains('\\') => value[1..value.len() - 1].into(),
        b'"' => serde_json::from_str::<String>(value)
            .map_err(|error| anyhow!("{} is not text: {}", quote(value.as_bytes()), cause(&error)))?
            .into(),
        b'{' => bail!("{path:?} is an object; name one of its fields, as in {path}.NAME"),
        b'[' => bail!("{path:?} is a list; name one of its items, as in {path}.0"),
        _ => value.into(),
    })
}

/// The parser's complaint, without its line number, which is always 1.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.replace(" at line 1 column ", " at column ")
}

fn find<'a>(object: &'a [u8], path: &str) -> Result<Option<&'a RawValue>> {
    let mut parser = serde_json::Deserializer::from_slice(object);
    let mut found = None;
    let search = Search {
        path,
        found: &mut found,
    };
    match de::Deserializer::deserialize_map(&mut parser, search).and_then(|()| parser.end()) {
        Ok(()) => Ok(found),
        Err(error) if found.is_some() && error.is_data() => bail!("{}", cause(&error)),
        Err(error) => bail!(
            "not one whole JSON object ({}); `jq -c` puts each on a line of its own",
            cause(&error)
        ),
    }
}

/// The dotted path of every value in `object`.
fn fields(object: &[u8]) -> Vec<String> {
    fn walk(path: String, value: &Value, paths: &mut Vec<String>) {
        match value {
            Value::Object(fields) => fields
                .iter()
                .for_each(|(name, value)| walk(format!("{path}.{name}"), value, paths)),
            _ if paths.len() < 100 => paths.extend(path.get(1..).map(str::to_owned)),
            _ => {}
        }
    }
    let mut paths = Vec::new();
    // A tree takes many times the memory of its text.
    if object.len() <= 1 << 16
        && let Ok(object) = serde_json::from_slice(object)
    {
        walk(String::new(), &object, &mut paths);
    }
    paths
}

/// Looks for `path` inside a value, and passes over all else without keeping it.
struct Search<'a, 'de> {
    path: &'a str,
    found: &'a mut Option<&'de RawValue>,
}

/// What a field's name or an item's number is to a path.
enum Step<'a> {
    Aside,
    Into(&'a str),
    End,
}

impl<'a> Step<'a> {
    /// A name may have dots of its own, as flattened logs' do.
    fn new(path: &'a str, name: &str) -> Self {
        match path.strip_prefix(name) {
            Some("") => Self::End,
            Some(rest) => rest.strip_prefix('.').map_or(Self::Aside, Self::Into),
            None => Self::Aside,
        }
    }
}

/// Reads a field's name as a step along this path.
struct Name<'a>(&'a str);

impl<'a, 'de> DeserializeSeed<'de> for Name<'a> {
    type Value = Step<'a>;

    fn deserialize<D: de::Deserializer<'de>>(self, name: D) -> Result<Step<'a>, D::Error> {
        name.deserialize_str(self)
    }
}

impl<'a> Visitor<'_> for Name<'a> {
    type Value = Step<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E>(self, name: &str) -> Result<Step<'a>, E> {
        Ok(Step::new(self.0, name))
    }
}

/// Reads the value that a step leads to.
struct Follow<'a, 'de>(Step<'a>, &'a mut Option<&'de RawValue>);

impl<'de> DeserializeSeed<'de> for Follow<'_, 'de> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        let Self(step, found) = self;
        match step {
            Step::Aside => value.deserialize_ignored_any(IgnoredAny).map(drop),
            Step::Into(path) => value.deserialize_any(Search { path, found }),
            Step::End => match found.replace(de::Deserialize::deserialize(value)?) {
                Some(_) => Err(de::Error::custom("the field is given twice")),
                None => Ok(()),
            },
        }
    }
}

/// A plain value has nothing inside it.
macro_rules! finds_nothing {
    ($($visit:ident($($value:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $value)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Search<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(step) = fields.next_key_seed(Name(self.path))? {
            fields.next_value_seed(Follow(step, self.found))?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let number = self.path.split('.').next().unwrap_or_default();
        for index in 0_usize.. {
            let step = match number.parse() == Ok(index) {
                true => Step::new(self.path, number),
                false => Step::Aside,
            };
            if items.next_element_seed(Follow(step, self.found))?.is_none() {
                break;
            }
        }
        Ok(())
    }

    finds_nothing!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );
}
