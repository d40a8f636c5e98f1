//! Tells JSON from a list or a table whose first key happens to start as JSON does.

use std::io;

use jiter::{Jiter, JiterResult, Peek};

use super::path::is_cut_short;
use crate::input::bytes::without_bom;
use crate::input::options::Options;
use crate::input::text::Ahead;

/// JSON that is still unbroken after this many bytes is taken for JSON.
const MAX_HEAD: usize = 1 << 20;

/// Whether the text is JSON. It reads no further than is needed to tell.
pub fn is_next(text: &mut Ahead, options: &Options) -> io::Result<bool> {
    let verdict = |head: &[u8], ended| {
        let line = options.first_line(head, ended)?;
        let from_line = &head[line.as_ptr().addr() - head.as_ptr().addr()..];
        is_json(from_line.trim_ascii_start(), ended, options)
    };
    let head = text.peek_until(|head| head.len() > MAX_HEAD || verdict(head, false).is_some())?;
    Ok(verdict(&head[..head.len().min(MAX_HEAD)], true).unwrap_or(false))
}

/// Gives nothing if more text must decide.
fn is_json(text: &[u8], ended: bool, options: &Options) -> Option<bool> {
    let &opener = text.first()?;
    let second = text[1..].trim_ascii_start().first();
    if !b"[{\"".contains(&opener) {
        return Some(false);
    } else if options.column().is_some() {
        // A table's first cell may be in quotation marks or in brackets, but seldom in both.
        return Some(opener != b'"' && b"\"{}[]".contains(second?));
    } else if is_windows_path(text) {
        return Some(false);
    }
    let mut parser = Jiter::new(text).with_allow_inf_nan();
    match skip_first(&mut parser) {
        Ok(true) => return Some(true),
        Ok(false) => {}
        // A download that was cut short is to be an error, and not one long key.
        Err(error) if is_cut_short(&error) => {
            return ended.then_some(opener != b'"' && second == Some(&b'"'));
        }
        Err(_) => return Some(false),
    }
    let rest = &text[parser.current_index()..];
    let next = without_bom(rest.trim_ascii_start());
    let Some(line) = options.first_line(next, ended) else {
        return ended.then_some(true);
    };
    let line = line.trim_ascii();
    Some(match opener {
        b'"' => {
            let mut parser = Jiter::new(line);
            let is_below = rest[..rest.len() - next.len()]
                .iter()
                .any(|byte| b"\r\n".contains(byte));
            is_below
                && line.starts_with(b"\"")
                && parser.next_skip().and_then(|()| parser.finish()).is_ok()
        }
        _ => line.first() == Some(&opener),
    })
}

/// Passes over the first value, or says yes as soon as it proves to be a list of several.
fn skip_first(parser: &mut Jiter) -> JiterResult<bool> {
    if parser.peek()? != Peek::Array {
        return parser.next_skip().map(|()| false);
    }
    let Some(item) = parser.known_array()? else {
        return Ok(false);
    };
    parser.known_skip(item)?;
    Ok(parser.array_step()?.is_some())
}

/// Explorer copies paths in quotation marks, and `"C:\new"` is sound JSON.
fn is_windows_path(text: &[u8]) -> bool {
    matches!(text, [b'"', _, b':', b'\\', next, ..] if *next != b'\\')
}
