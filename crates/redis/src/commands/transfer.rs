//! Commands that move whole filters in and out.

use bloomwire::ClockUnit;
use bloomwire_foreign::redis::HEADER_ITERATOR;

use super::{Arguments, Update, number, one_of};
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

fn load_file(update: &Update, data: &[u8], unit: Option<ClockUnit>) -> Result<Value> {
    let mut filter = file::load(data, update.budget)?;
    match unit {
        Some(unit) => clock::state_unit(&mut filter, unit)?,
        None if update.replayed => clock::upgrade(&mut filter)?,
        None => {}
    }
    Ok(Value::File(filter))
}

/// Stores what `data` gave. A file without a unit is passed on with `UNIT own`, so that it keeps none.
fn store(update: &mut Update, value: Value, data: &[u8]) {
    let words = || {
        [&b"REPLACE"[..], b"UNIT", b"own", data]
            .map(Vec::from)
            .into()
    };
    let effect = value.lacks_unit().then(|| (c"bloomwire.load", words()));
    update.store(value, effect);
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
            true => load_file(update, data, None)
                .or_else(|error| start(data, budget).map_err(|_| error)),
            false => start(data, budget),
        };
        store(update, value?, data);
    } else {
        update.value()?.load_chunk(iterator, data)?;
        update.changed();
    }
    Ok(Reply::OK)
}

/// `[REPLACE | MERGE] [UNIT unit] file`. The file comes last, where `redis-cli -x` puts it.
pub fn load(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let (exists, data) = (update.exists()?, arguments[arguments.len() - 1]);
    let (mut merges, mut replaces, mut unit) = (false, false, None);
    let mut words = arguments[..arguments.len() - 1].iter();
    while let Some(word) = words.next() {
        match &word.to_ascii_uppercase()[..] {
            b"MERGE" if !replaces => merges = true,
            b"REPLACE" if !merges => replaces = true,
            b"UNIT" => {
                let name = words.next().copied().unwrap_or_default();
                unit = Some(one_of("UNIT", name, ClockUnit::ALL, clock::unit_name)?);
            }
            _ => {
                return Err(Error::Text(
                    "ERR only REPLACE or MERGE can come before the file, and UNIT with a unit",
                ));
            }
        }
    }
    if exists && merges {
        merge(update, data)?;
    } else if exists && !replaces {
        return Err(Error::Text(
            "ERR item exists: say REPLACE or MERGE before the file",
        ));
    } else {
        store(update, load_file(update, data, unit)?, data);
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
