//! Commands that ask about items and filters.

use std::ffi::CStr;

use super::{Arguments, is_word};
use crate::error::{Error, Result};
use crate::reply::Reply;
use crate::value::Value;

/// As in RedisBloom, a key without a filter holds no items.
pub fn exists<'a>(value: Result<&'a Value>, items: Arguments) -> Result<Reply<'a>> {
    let found = value.map_or(Ok(false), |value| value.contains(items[0]))?;
    Ok(Reply::Flag(found))
}

pub fn exists_many<'a>(value: Result<&'a Value>, items: Arguments) -> Result<Reply<'a>> {
    match value {
        Ok(_) => contains(value, items),
        Err(_) => Ok(Reply::Array(
            items.iter().map(|_| Reply::Flag(false)).collect(),
        )),
    }
}

/// The strict query: a key without a filter is an error.
pub fn contains<'a>(value: Result<&'a Value>, items: Arguments) -> Result<Reply<'a>> {
    let value = value?;
    let flags = items
        .iter()
        .map(|item| value.contains(item).map(Reply::Flag));
    flags.collect::<Result<_>>().map(Reply::Array)
}

pub fn card<'a>(value: Result<&'a Value>, _: Arguments) -> Result<Reply<'a>> {
    match value {
        Err(Error::NotFound) => Ok(Reply::Integer(0)),
        _ => Ok(Reply::count(value?.items())),
    }
}

/// A figure of `BF.INFO`: the word that asks for it, its name in the reply, and its value.
type Figure = (&'static str, &'static CStr, fn(&Value) -> Option<u64>);

const FIGURES: [Figure; 5] = [
    ("CAPACITY", c"Capacity", |value| Some(value.capacity())),
    ("SIZE", c"Size", |value| Some(value.size())),
    ("FILTERS", c"Number of filters", |value| {
        Some(value.layers())
    }),
    ("ITEMS", c"Number of items inserted", |value| {
        Some(value.items())
    }),
    ("EXPANSION", c"Expansion rate", |value| {
        value.expansion().map(u64::from)
    }),
];

pub fn info<'a>(value: Result<&'a Value>, arguments: Arguments) -> Result<Reply<'a>> {
    let value = value?;
    let field = |(_, name, read): Figure| (name, read(value).map_or(Reply::Null, Reply::count));
    let [wanted] = arguments else {
        return Ok(Reply::Map(FIGURES.map(field).into()));
    };
    let figure = FIGURES.into_iter().find(|(word, ..)| is_word(wanted, word));
    let (name, reply) = field(figure.ok_or(Error::Text("Invalid information value"))?);
    Ok(Reply::Field(name, reply.into()))
}

pub fn debug<'a>(value: Result<&'a Value>, _: Arguments) -> Result<Reply<'a>> {
    let Value::Chain(chain) = value? else {
        return Err(Error::NATIVE);
    };
    let lines = chain.layout().debug_lines();
    Ok(Reply::Array(lines.into_iter().map(Reply::text).collect()))
}
