//! Reads the sizing options of `BF.RESERVE` and `BF.INSERT`, whose errors RedisBloom words apart.

use bloomwire_foreign::redis::{MAX_CAPACITY, MAX_EXPANSION, Options};

use super::{Arguments, is_word, number, wrong_arity};
use crate::error::Error::Text;
use crate::error::Result;

fn valid_rate(rate: f64) -> Option<f64> {
    (rate > 0.0 && rate < 1.0).then_some(rate)
}

fn valid_capacity(capacity: i64) -> Option<u64> {
    let capacity = capacity.try_into().ok()?;
    (1..=MAX_CAPACITY).contains(&capacity).then_some(capacity)
}

fn valid_expansion(expansion: i64) -> Option<u32> {
    let expansion = expansion.try_into().ok()?;
    (expansion <= MAX_EXPANSION).then_some(expansion)
}

/// `rate capacity [EXPANSION g] [NONSCALING]`. Like RedisBloom, this passes over other words.
pub fn reserve(arguments: Arguments) -> Result<Options> {
    let mut options = Options::default();
    let rate = number(arguments[0])
        .filter(|rate: &f64| !rate.is_nan())
        .ok_or(Text("ERR bad error rate"))?;
    options.rate = valid_rate(rate).ok_or(Text(
        "ERR error rate must be in the range (0.000000, 1.000000)",
    ))?;
    let capacity = number(arguments[1]).ok_or(Text("ERR bad capacity"))?;
    options.capacity = valid_capacity(capacity)
        .ok_or(Text("ERR capacity must be in the range [1, 1073741824]"))?;

    let words = &arguments[2..];
    options.non_scaling = words.iter().any(|word| is_word(word, "NONSCALING"));
    if let Some(at) = words.iter().position(|word| is_word(word, "EXPANSION")) {
        let expansion = words.get(at + 1).ok_or(Text("ERR no expansion"))?;
        let expansion = number(expansion).ok_or(Text("ERR bad expansion"))?;
        options.expansion = valid_expansion(expansion)
            .ok_or(Text("ERR expansion must be in the range [0, 32768]"))?;
        if options.non_scaling && options.expansion != 0 {
            return Err(Text("Nonscaling filters cannot expand"));
        }
    }
    Ok(options)
}

/// `[CAPACITY n] [ERROR p] [EXPANSION g] [NOCREATE] [NONSCALING] ITEMS item…`. Gives the filter
/// to make for a missing key, if any, and the items.
pub fn insert(mut arguments: Arguments<'_>) -> Result<(Option<Options>, Arguments<'_>)> {
    let (mut options, mut create) = (Options::default(), true);
    let mut next = || {
        let word = arguments.split_off_first();
        word.copied().ok_or_else(|| wrong_arity(c"bf.insert"))
    };
    loop {
        let word = next()?;
        if is_word(word, "ITEMS") {
            break;
        } else if is_word(word, "CAPACITY") {
            let capacity = number(next()?).and_then(valid_capacity);
            options.capacity = capacity.ok_or(Text("Bad capacity"))?;
        } else if is_word(word, "ERROR") {
            let rate = number(next()?).and_then(valid_rate);
            options.rate = rate.ok_or(Text("Bad error rate"))?;
        } else if is_word(word, "EXPANSION") {
            let expansion = number(next()?).and_then(valid_expansion);
            options.expansion = expansion.ok_or(Text("Bad expansion"))?;
        } else if is_word(word, "NOCREATE") {
            create = false;
        } else if is_word(word, "NONSCALING") {
            options.non_scaling = true;
        } else {
            return Err(Text("Unknown argument received"));
        }
    }
    if arguments.is_empty() {
        return Err(wrong_arity(c"bf.insert"));
    }
    Ok((create.then_some(options), arguments))
}
