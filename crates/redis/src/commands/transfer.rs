//! Commands that move whole filters in and out.

use bloomwire_foreign::redis::HEADER_ITERATOR;

use super::{Arguments, Update, number};
use crate::error::{Error, Result};
use crate::reply::Reply;
use crate::value::Value;

pub fn scan_dump<'a>(value: Result<&'a Value>, arguments: Arguments) -> Result<Reply<'a>> {
    let value = value?;
    let iterator = number(arguments[0]).ok_or(Error::Text("Second argument must be numeric"))?;
    let (next, data) = value.chunk(iterator)?.unwrap_or_default();
    Ok(Reply::Array(vec![Reply::Integer(next), Reply::Bytes(data)]))
}

pub fn load_chunk(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let iterator =
        number(arguments[0]).ok_or(Error::Text("ERR Second argument must be numeric"))?;
    let data = arguments[1];
    if iterator == HEADER_ITERATOR && !update.exists()? {
        update.store(Value::from_first_chunk(data, update.budget)?);
    } else {
        update.value()?.load_chunk(iterator, data)?;
        update.changed();
    }
    Ok(Reply::OK)
}
