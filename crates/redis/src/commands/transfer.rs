//! Commands that move whole filters in and out.

use bloomwire_foreign::redis::HEADER_ITERATOR;

use super::{Arguments, Update, is_word, number};
use crate::error::{Error, Result};
use crate::file;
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

/// `[REPLACE | MERGE] file`. The file comes last, where `redis-cli -x` puts it.
pub fn load(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let exists = update.exists()?;
    match arguments {
        [_] if exists => {
            return Err(Error::Text(
                "ERR item exists: say REPLACE or MERGE before the file",
            ));
        }
        [mode, data] if exists && is_word(mode, "MERGE") => merge(update, data)?,
        [mode, _] if !is_word(mode, "MERGE") && !is_word(mode, "REPLACE") => {
            return Err(Error::Text(
                "ERR only REPLACE or MERGE can come before the file",
            ));
        }
        _ => {
            let data = arguments[arguments.len() - 1];
            update.store(Value::File(file::load(data, update.budget)?));
        }
    }
    Ok(Reply::OK)
}

fn merge(update: &mut Update, data: &[u8]) -> Result<()> {
    let Value::File(filter) = update.value()? else {
        return Err(Error::Text(
            "ERR the key holds a RedisBloom filter, which a Bloomwire file cannot merge into",
        ));
    };
    match filter.union(&file::view(data)?) {
        Err(bloomwire::Error::Unsupported) => {
            let kind = filter.geometry().kind().name();
            return Err(Error::Refused(format!("{kind} filters cannot merge")));
        }
        merged => merged?,
    }
    update.changed();
    Ok(())
}

pub fn dump<'a>(value: Result<&'a Value>, _: Arguments) -> Result<Reply<'a>> {
    match value? {
        Value::File(filter) => Ok(Reply::Bytes(filter.to_bytes()?.into())),
        Value::Chain(_) => Err(Error::Text(
            "ERR the key holds a RedisBloom filter: use BF.SCANDUMP",
        )),
    }
}
