//! Commands that make filters and add items.

use bloomwire_foreign::redis::Options;

use super::{Arguments, Update, options};
use crate::chain;
use crate::error::{Error, Result};
use crate::reply::Reply;
use crate::value::Value;

/// Makes a filter if the key is missing, and tells whether it did.
fn create(update: &mut Update, options: Options) -> Result<bool> {
    let missing = !update.exists()?;
    if missing {
        update.store(Value::Chain(chain::new(options, update.budget)?));
    }
    Ok(missing)
}

pub fn reserve(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let created = create(update, options::reserve(arguments)?)?;
    created.then_some(Reply::OK).ok_or(Error::Exists)
}

pub fn add(update: &mut Update, items: Arguments) -> Result<Reply<'static>> {
    create(update, Options::default())?;
    add_one(update, items[0])
}

pub fn add_many(update: &mut Update, items: Arguments) -> Result<Reply<'static>> {
    create(update, Options::default())?;
    add_all(update, items)
}

pub fn insert(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let (options, items) = options::insert(arguments)?;
    if let Some(options) = options {
        create(update, options)?;
    }
    add_all(update, items)
}

fn add_one(update: &mut Update, item: &[u8]) -> Result<Reply<'static>> {
    let budget = update.budget;
    let added = update.value()?.add(item, budget)?;
    if added.changed {
        update.changed();
    }
    Ok(Reply::Flag(added.new))
}

fn add_all(update: &mut Update, items: Arguments) -> Result<Reply<'static>> {
    let value = update.value()?;
    items.iter().try_for_each(|item| value.check(item))?;

    let mut replies = Vec::with_capacity(items.len());
    for (done, item) in items.iter().enumerate() {
        let error = match add_one(update, item) {
            Ok(flag) => {
                replies.push(flag);
                continue;
            }
            Err(error) => error,
        };
        update.leave_unused(items.len() - done);
        // Clients do not raise an error inside an array, so only RedisBloom's own goes there.
        if error != Error::Full {
            return Err(error);
        }
        replies.push(Reply::Error(error));
        break;
    }
    Ok(Reply::Array(replies))
}
