//! Reads the sizing options of `BF.RESERVE` and `BF.INSERT`, whose errors RedisBloom words apart.

use bloomwire_foreign::redis::Options;

use super::{Arguments, initial, is_word, number, wrong_arity};
use crate::error::Error::Text;
use crate::error::Result;
use crate::settings::{BF_CAPACITY, BF_EXPANSION, Defaults};

fn valid_rate(rate: f64) -> Option<f64> {
    (rate > 0.0 && rate < 1.0).then_some(rate)
}

fn valid_capacity(capacity: i64) -> Option<u64> {
    BF_CAPACITY.admit(capacity)
}

fn valid_expansion(expansion: i64) -> Option<u32> {
    BF_EXPANSION.admit(expansion).map(|valid| valid as u32)
}

/// The arguments from which a replayed `BF.RESERVE` gets `options`.
pub fn spell(options: Options) -> Vec<Vec<u8>> {
    let mut words = vec![
        format!("{:e}", options.rate),
        options.capacity.to_string(),
        "EXPANSION".into(),
        options.expansion.to_string(),
    ];
    words.extend(options.non_scaling.then(|| "NONSCALING".into()));
    words.into_iter().map(String::into_bytes).collect()
}

/// `rate capacity [EXPANSION g] [NONSCALING]`. Like RedisBloom, this passes over other words.
pub fn reserve(arguments: Arguments, defaults: Defaults) -> Result<Options> {
    let mut options = defaults.bloom();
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
        // `BF.INSERT` takes both words, so `spell` may give both.
        if options.non_scaling && options.expansion != 0 && defaults == Defaults::Configured {
            return Err(Text("Nonscaling filters cannot expand"));
        }
    }
    Ok(options)
}

/// `[CAPACITY n] [ERROR p] [EXPANSION g] [NOCREATE] [NONSCALING] ITEMS item…`. Gives the filter
/// to make for a missing key, if any, and the items. RedisBloom knows the words by their first
/// letters.
pub fn insert(
    mut arguments: Arguments<'_>,
    defaults: Defaults,
) -> Result<(Option<Options>, Arguments<'_>)> {
    let (mut options, mut create) = (defaults.bloom(), true);
    let mut next = || {
        let word = arguments.split_off_first();
        word.copied().ok_or_else(|| wrong_arity(c"bf.insert"))
    };
    loop {
        match initial(next()?) {
            [b'i', ..] => break,
            [b'c', ..] => {
                let capacity = number(next()?).and_then(valid_capacity);
                options.capacity = capacity.ok_or(Text("Bad capacity"))?;
            }
            [b'e', b'r', _] => {
                let rate = number(next()?).and_then(valid_rate);
                options.rate = rate.ok_or(Text("Bad error rate"))?;
            }
            [b'e', ..] => {
                let expansion = number(next()?).and_then(valid_expansion);
                options.expansion = expansion.ok_or(Text("Bad expansion"))?;
            }
            [b'n', _, b'c'] => create = false,
            [b'n', ..] => options.non_scaling = true,
            _ => return Err(Text("Unknown argument received")),
        }
    }
    if arguments.is_empty() {
        return Err(wrong_arity(c"bf.insert"));
    }
    Ok((create.then_some(options), arguments))
}
