//! The `CF.` commands, but for the queries that they share with `BF.`.

use std::ffi::CStr;

use bloomwire_foreign::redis::HEADER_ITERATOR;
use bloomwire_foreign::redis::cuckoo::{self as cf, Options};

use super::{Arguments, Update, add, initial, is_word, native, number, transfer, wrong_arity};
use crate::error::Error::{self, Text};
use crate::error::Result;
use crate::reply::Reply;
use crate::settings::{CF_BUCKET_SIZE, CF_EXPANSION, CF_ITERATIONS, CF_TABLES, Defaults, Setting};
use crate::value::Value;

/// RedisBloom looks at its limit on tables only as a command starts. This bounds the rest.
const MAX_NEW_TABLES: usize = 1024;

/// Makes a filter if the key is missing, and tells whether it did.
fn create(update: &mut Update, options: Options) -> Result<bool> {
    let missing = !update.exists()?;
    if missing {
        let effect = (update.defaults().cuckoo() != Defaults::BuiltIn.cuckoo()).then(|| {
            let words = [
                options.capacity.to_string(),
                "BUCKETSIZE".into(),
                options.bucket_size.to_string(),
                "MAXITERATIONS".into(),
                options.max_iterations.to_string(),
                "EXPANSION".into(),
                options.expansion.to_string(),
            ];
            (c"cf.reserve", words.map(String::into_bytes).into())
        });
        let filter = cf::Filter::new(options, |bytes| update.budget.allows(bytes))?;
        update.store(Value::Cf(filter), effect);
    }
    Ok(missing)
}

fn valid_capacity(capacity: i64, bucket_size: u8) -> Option<u64> {
    let range = 2 * u64::from(bucket_size)..=cf::MAX_CAPACITY;
    capacity.try_into().ok().filter(|n| range.contains(n))
}

/// `capacity [BUCKETSIZE b] [MAXITERATIONS m] [EXPANSION e]`. Other pairs are passed over.
pub fn reserve(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let (pairs, []) = arguments[1..].as_chunks() else {
        return Err(wrong_arity(c"cf.reserve"));
    };
    let capacity = number(arguments[0]).ok_or(Text("Bad capacity"))?;
    let option = |name: &str, setting: &Setting| {
        let Some([_, value]) = pairs.iter().find(|[word, _]| is_word(word, name)) else {
            return Ok(update.defaults().get(setting));
        };
        let value = number(value).ok_or_else(|| Error::Whole(format!("Couldn't parse {name}")))?;
        setting.admit(value).ok_or_else(|| {
            let (least, most) = setting.range.clone().into_inner();
            Error::Whole(format!(
                "{name}: value must be in the range [{least}, {most}]"
            ))
        })
    };
    let max_iterations = option("MAXITERATIONS", &CF_ITERATIONS)? as u16;
    let bucket_size = option("BUCKETSIZE", &CF_BUCKET_SIZE)? as u8;
    let options = Options {
        max_iterations,
        bucket_size,
        expansion: option("EXPANSION", &CF_EXPANSION)? as u16,
        capacity: valid_capacity(capacity, bucket_size).ok_or(Text(
            "Capacity must be in the range [2 * BUCKETSIZE, 1073741824]",
        ))?,
    };
    let created = create(update, options)?;
    created.then_some(Reply::OK).ok_or(Error::Exists)
}

/// What became of an item, by its number in the reply of `CF.INSERTNX`.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    NoRoom = -1,
    Present = 0,
    Stored = 1,
}

/// Stores a copy of each item or, if `unique`, of each that tests absent.
fn store(update: &mut Update, items: Arguments, unique: bool) -> Result<Vec<Outcome>> {
    let (budget, replayed) = (update.budget, update.replayed);
    let limit = update.defaults().get(&CF_TABLES);
    let tables = update.value()?.layers();
    if let Value::Cf(filter) = update.value()? {
        filter.require_whole()?;
        // A filter that this command has just made is past a limit of 1, and must still be used.
        if tables >= limit && filter.items() > 0 && !replayed {
            return Err(Text("Maximum expansions reached"));
        }
    }
    native::tick(update)?;
    add::each(update, items, |update, item| {
        let value = update.value()?;
        if unique && value.holds(item)? {
            return Ok(Outcome::Present);
        }
        let stored = match value {
            Value::Cf(filter) => {
                filter.insert(item, tables as usize + MAX_NEW_TABLES, |bytes| {
                    budget.allows(bytes)
                })?
            }
            other => other.add(item, budget).map(|_| true)?,
        };
        if !stored {
            return Ok(Outcome::NoRoom);
        }
        update.changed();
        Ok(Outcome::Stored)
    })
}

pub fn add<const UNIQUE: bool>(update: &mut Update, items: Arguments) -> Result<Reply<'static>> {
    create(update, update.defaults().cuckoo())?;
    match store(update, items, UNIQUE)?[0] {
        Outcome::NoRoom => Err(Text("Filter is full")),
        outcome => Ok(Reply::Flag(outcome == Outcome::Stored)),
    }
}

/// `[CAPACITY n] [NOCREATE] ITEMS item…`, whose words RedisBloom knows by their first letters.
pub fn insert<const UNIQUE: bool>(
    update: &mut Update,
    mut arguments: Arguments,
) -> Result<Reply<'static>> {
    let short = || wrong_arity(if UNIQUE { c"cf.insertnx" } else { c"cf.insert" });
    let (mut options, mut may_create) = (update.defaults().cuckoo(), true);
    let mut next = || arguments.split_off_first().copied().ok_or_else(short);
    loop {
        match initial(next()?) {
            [b'i', ..] => break,
            [b'n', ..] => may_create = false,
            [b'c', ..] => {
                let capacity = number(next()?).ok_or(Text("Bad capacity"))?;
                // The bucket size that a replayed command ran with may have been the least.
                let bucket_size = if update.replayed {
                    1
                } else {
                    options.bucket_size
                };
                options.capacity = valid_capacity(capacity, bucket_size).ok_or(Text(
                    "Capacity must be in the range [cf-bucket-size * 2, 1073741824]",
                ))?;
            }
            _ => return Err(Text("Unknown argument received")),
        }
    }
    if arguments.is_empty() {
        return Err(short());
    }
    if may_create {
        create(update, options)?;
    }
    let reply = |outcome| match outcome {
        _ if UNIQUE => Reply::Integer(outcome as i64),
        Outcome::NoRoom => Reply::NoRoom,
        _ => Reply::Flag(true),
    };
    let outcomes = store(update, arguments, UNIQUE)?;
    Ok(Reply::Array(outcomes.into_iter().map(reply).collect()))
}

pub fn delete(update: &mut Update, items: Arguments) -> Result<Reply<'static>> {
    update.value().map_err(|_| Text("Not found"))?;
    add::remove_one(update, items[0])
}

pub fn compact(update: &mut Update, _: Arguments) -> Result<Reply<'static>> {
    let value = update.value();
    if let Value::Cf(filter) = value.map_err(|_| Text("Cuckoo filter was not found"))? {
        filter.compact()?;
        update.changed();
    }
    Ok(Reply::OK)
}

pub fn count<'a>(value: Result<&'a Value>, items: Arguments) -> Result<Reply<'a>> {
    value
        .map_or(Ok(0), |value| value.count(items[0]))
        .map(Reply::count)
}

fn redisblooms(value: Result<&Value>) -> Result<&cf::Filter> {
    match value? {
        Value::Cf(filter) => Ok(filter),
        _ => Err(Error::NATIVE),
    }
}

pub fn info<'a>(value: Result<&'a Value>, _: Arguments) -> Result<Reply<'a>> {
    let filter = redisblooms(value)?;
    let figures: [(&CStr, u64); _] = [
        (c"Size", filter.size()),
        (c"Number of buckets", filter.shape().buckets),
        (c"Number of filters", filter.tables() as u64),
        (c"Number of items inserted", filter.items()),
        (c"Number of items deleted", filter.deletes()),
        (c"Bucket size", filter.shape().bucket_size.into()),
        (c"Expansion rate", filter.shape().expansion.into()),
        (c"Max iterations", filter.shape().max_iterations.into()),
    ];
    let fields = figures.map(|(name, figure)| (name, Reply::count(figure)));
    Ok(Reply::Map(fields.into()))
}

pub fn debug<'a>(value: Result<&'a Value>, _: Arguments) -> Result<Reply<'a>> {
    let filter = redisblooms(value)?;
    let shape = filter.shape();
    Ok(Reply::text(format!(
        "bktsize:{} buckets:{} items:{} deletes:{} filters:{} max_iterations:{} expansion:{}",
        shape.bucket_size,
        shape.buckets,
        filter.items(),
        filter.deletes(),
        filter.tables(),
        shape.max_iterations,
        shape.expansion
    )))
}

/// RedisBloom's dump of a filter with no items ends before its header.
pub fn scan_dump<'a>(value: Result<&'a Value>, arguments: Arguments) -> Result<Reply<'a>> {
    let iterator = number(arguments[0]).filter(|&iterator| iterator >= 0);
    let iterator = iterator.ok_or(Text("Invalid position"))?;
    let chunk = match value? {
        Value::Cf(filter) if filter.items() == 0 => None,
        value => value.chunk(iterator)?,
    };
    Ok(Reply::Array(match chunk {
        Some((next, data)) => vec![Reply::Integer(next), Reply::Bytes(data)],
        None => vec![Reply::Integer(0), Reply::Null],
    }))
}

pub fn load_chunk(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let iterator = number(arguments[0]).filter(|&iterator| iterator > 0);
    let iterator = iterator.ok_or(Text("Invalid position"))?;
    if iterator == HEADER_ITERATOR && update.exists()? {
        return Err(Error::Exists);
    }
    transfer::take_chunk(update, iterator, arguments[1], |header, budget| {
        let filter = cf::Filter::from_header(header).map_err(|_| Text("Invalid header"))?;
        budget.require(filter.size())?;
        Ok(Value::Cf(filter))
    })
}
