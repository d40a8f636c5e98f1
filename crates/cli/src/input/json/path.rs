//! Follows a dotted path through one JSON value, and passes over all else without keeping it.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, JsonValue, Peek};

use crate::input::strings::Strings;

/// Lists inside lists are followed this deep.
const MAX_DEPTH: usize = 64;

pub enum Fault {
    Syntax(JiterError),
    /// The path ends at an object.
    Object,
    Twice,
    TooDeep,
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

/// Whether the text ended inside a value that was sound so far.
pub fn is_cut_short(error: &JiterError) -> bool {
    use JsonErrorType as E;
    matches!(
        error.error_type,
        JiterErrorType::JsonError(
            E::EofWhileParsingList
                | E::EofWhileParsingObject
                | E::EofWhileParsingString
                | E::EofWhileParsingValue
        )
    )
}

pub struct Search<'a> {
    pub parser: Jiter<'a>,
    pub keys: &'a mut Strings,
    /// Whether the path led anywhere, if only to a null.
    pub has_field: bool,
}

/// What is left of `path` after the field or item called `name`, if the path goes through that. A
/// name may have dots of its own, as those of flattened logs do.
#[inline]
fn after<'a>(path: &'a str, name: &str) -> Option<Option<&'a str>> {
    match path.strip_prefix(name)? {
        "" => Some(None),
        rest => rest.strip_prefix('.').map(Some),
    }
}

impl Search<'_> {
    /// Adds the keys that `path` leads to in the next value, or with no path the value itself.
    pub fn follow(&mut self, path: Option<&str>, depth: usize) -> Result<(), Fault> {
        self.has_field |= path.is_none();
        match (self.parser.peek()?, path) {
            (Peek::Array, _) if depth > MAX_DEPTH => return Err(Fault::TooDeep),
            (Peek::Array, _) => self.in_list(path, depth + 1)?,
            (Peek::Object, Some(path)) => self.in_object(path, depth)?,
            (Peek::Object, None) => return Err(Fault::Object),
            (Peek::String, None) => self.keys.push(self.parser.known_str()?.as_bytes()),
            (peek @ (Peek::Null | Peek::NaN), _) | (peek, Some(_)) => {
                self.parser.known_skip(peek)?
            }
            // Taken as it is written, so that no digit of a number is lost.
            (peek, None) => {
                let start = self.parser.current_index();
                self.parser.known_skip(peek)?;
                self.keys.push(self.parser.slice_to_current(start));
            }
        }
        Ok(())
    }

    fn in_object(&mut self, path: &str, depth: usize) -> Result<(), Fault> {
        let mut field = self.parser.known_object()?.map(|name| after(path, name));
        let mut has_ended = false;
        while let Some(rest) = field {
            match rest {
                None => self.parser.next_skip()?,
                Some(None) if std::mem::replace(&mut has_ended, true) => return Err(Fault::Twice),
                Some(rest) => self.follow(rest, depth)?,
            }
            field = self.parser.next_key()?.map(|name| after(path, name));
        }
        Ok(())
    }

    /// A number in the path picks one item. Otherwise the path goes on through each.
    fn in_list(&mut self, path: Option<&str>, depth: usize) -> Result<(), Fault> {
        let picked = path.and_then(|path| {
            let number = path.split('.').next()?;
            Some((number.parse::<usize>().ok()?, after(path, number)?))
        });
        let (mut item, mut index) = (self.parser.known_array()?, 0);
        while item.is_some() {
            match picked {
                None => self.follow(path, depth)?,
                Some((wanted, rest)) if wanted == index => self.follow(rest, depth)?,
                Some(_) => self.parser.next_skip()?,
            }
            (item, index) = (self.parser.array_step()?, index + 1);
        }
        Ok(())
    }
}

/// The paths to the values of the object with which `text` starts.
pub fn fields(text: &[u8]) -> Vec<String> {
    fn walk(path: &str, value: &JsonValue, paths: &mut Vec<String>) {
        match value {
            JsonValue::Object(fields) => {
                (fields.iter())
                    .for_each(|(name, value)| walk(&format!("{path}.{name}"), value, paths));
            }
            JsonValue::Array(items) if !items.is_empty() => walk(path, &items[0], paths),
            _ => paths.extend(path.get(1..).map(str::to_owned)),
        }
    }
    // A tree takes many times the memory of its text, so only the start is parsed.
    let start = &text[..text.len().min(1 << 16)];
    let mut paths = Vec::new();
    let whole = Jiter::new(start).with_allow_inf_nan().next_value();
    let partial =
        || JsonValue::parse_with_config(start, true, jiter::PartialMode::TrailingStrings).ok();
    if let Some(value) = whole.ok().or_else(partial) {
        walk("", &value, &mut paths);
    }
    paths
}
