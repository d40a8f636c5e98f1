//! Commands that make RedisBloom's chains, and that add and remove items.

use bloomwire_foreign::redis::Options;

use super::{Arguments, Update, native, options};
use crate::chain;
use crate::error::{Error, Result};
use crate::reply::Reply;
use crate::settings::Defaults;
use crate::value::Value;

/// Makes a filter if the key is missing, and tells whether it did.
fn create(update: &mut Update, options: Options) -> Result<bool> {
    let missing = !update.exists()?;
    if missing {
        let effect = (update.defaults().bloom() != Defaults::BuiltIn.bloom())
            .then(|| (c"bf.reserve", options::spell(options)));
        update.store(Value::Chain(chain::new(options, update.budget)?), effect);
    }
    Ok(missing)
}

pub fn reserve(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let created = create(update, options::reserve(arguments, update.defaults())?)?;
    created.then_some(Reply::OK).ok_or(Error::Exists)
}

pub fn add(update: &mut Update, items: Arguments) -> Result<Reply<'static>> {
    create(update, update.defaults().bloom())?;
    native::tick(update)?;
    add_one(update, items[0])
}

pub fn add_many(update: &mut Update, items: Arguments) -> Result<Reply<'static>> {
    create(update, update.defaults().bloom())?;
    add_all(update, items)
}

pub fn insert(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let (options, items) = options::insert(arguments, update.defaults())?;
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
    native::tick(update)?;
    let mut replies = Vec::with_capacity(items.len());
    let done = each(update, items, |update, item| {
        add_one(update, item).map(|flag| replies.push(flag))
    });
    match done {
        // Clients do not raise an error inside an array, so only RedisBloom's own goes there.
        Err(Error::Full) => replies.push(Reply::Error(Error::Full)),
        other => _ = other?,
    }
    Ok(Reply::Array(replies))
}

pub fn remove_one(update: &mut Update, item: &[u8]) -> Result<Reply<'static>> {
    let removed = update.value()?.remove(item)?;
    if removed {
        update.changed();
    }
    Ok(Reply::Flag(removed))
}

pub fn remove(update: &mut Update, items: Arguments) -> Result<Reply<'static>> {
    each(update, items, remove_one).map(Reply::Array)
}

/// Checks the spelling of all of a command's last arguments, then applies each until one fails.
pub fn each<T>(
    update: &mut Update,
    items: Arguments,
    mut apply: impl FnMut(&mut Update, &[u8]) -> Result<T>,
) -> Result<Vec<T>> {
    let value = update.value()?;
    items.iter().try_for_each(|item| value.check(item))?;
    let results = items.iter().enumerate().map(|(done, item)| {
        apply(update, item).inspect_err(|_| update.leave_unused(items.len() - done))
    });
    results.collect()
}
