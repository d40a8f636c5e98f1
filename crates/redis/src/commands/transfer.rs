//! Commands that move whole filters in and out.

use bloomwire_foreign::redis::HEADER_ITERATOR;

use super::{Arguments, Update, is_word, number};
use crate::error::{Error, Result};
use crate::memory::Budget;
use crate::reply::Reply;
use crate::value::Value;
use crate::{chain, clock, file};

pub fn scan_dump<'a>(value: Result<&'a Value>, arguments: Arguments) -> Result<Reply<'a>> {
    let value = value?;
    let iterator = number(arguments[0]).ok_or(Error::Text("Second argument must be numeric"))?;
    let (next, data) = value.chunk(iterator)?.unwrap_or_default();
    Ok(Reply::Array(vec![Reply::Integer(next), Reply::Bytes(data)]))
}

pub fn load_chunk(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let iterator =
        number(arguments[0]).ok_or(Error::Text("ERR Second argument must be numeric"))?;
    take_chunk(update, iterator, arguments[1], |header, budget| {
        chain::from_header(header, budget).map(Value::Chain)
    })
}

fn load_file(update: &Update, data: &[u8]) -> Result<Value> {
    let filter = file::load(data, update.budget)?;
    if !update.replayed {
        clock::check(&filter)?;
    }
    Ok(Value::File(filter))
}

/// Loads a chunk of a dump. The first is a whole Bloomwire file, or else a header for `start`.
pub fn take_chunk(
    update: &mut Update,
    iterator: i64,
    data: &[u8],
    start: fn(&[u8], Budget) -> Result<Value>,
) -> Result<Reply<'static>> {
    if iterator == HEADER_ITERATOR && !update.exists()? {
        let budget = update.budget;
        // A header of RedisBloom's starts with a count, which can spell the magic by chance.
        let value = match file::is_file(data) {
            true => load_file(update, data).or_else(|error| start(data, budget).map_err(|_| error)),
            false => start(data, budget),
        };
        update.store(value?, None);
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
            update.store(load_file(update, data)?, None);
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
    let merged = filter.union(&file::view(data)?);
    merged.map_err(file::refusal(filter, "merge"))?;
    update.changed();
    Ok(())
}

pub fn dump<'a>(value: Result<&'a Value>, _: Arguments) -> Result<Reply<'a>> {
    match value? {
        Value::File(filter) => Ok(Reply::Bytes(filter.to_bytes()?.into())),
        Value::Chain(_) => Err(Error::Text(
            "ERR the key holds a RedisBloom filter: use BF.SCANDUMP",
        )),
        Value::Cf(_) => Err(Error::Text(
            "ERR the key holds a RedisBloom filter: use CF.SCANDUMP",
        )),
    }
}
