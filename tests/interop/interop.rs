//! See README.md.

use std::error::Error;
use std::{fs, io};

use bloomwire::{
    Builder, Concurrent, Filter, HashFunction, Hasher, KeyType, Kind, Shared, Unicode,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn build(
    kind: Kind,
    size: u64,
    hasher: Hasher,
    way: &str,
    keys: &[Vec<u8>],
    never: &[Vec<u8>],
) -> Result<Filter> {
    if kind == Kind::Static {
        let mut builder = Builder::new(0.01, hasher)?;
        builder.insert_batch(keys)?;
        builder.exclude_batch(never)?;
        return Ok(builder.build()?);
    }
    let geometry = bloomwire::plan(kind, size, 0.01)?;
    if way == "concurrent" {
        let shared = Concurrent::create(geometry, hasher)?;
        shared.insert_batch(keys)?;
        return Ok(shared.snapshot()?);
    }
    if way == "shared" {
        // SAFETY: nothing else has this file.
        let shared = unsafe { Shared::create("rust.live", geometry, hasher) }?;
        shared.insert_batch(keys)?;
        return Ok(shared.snapshot()?);
    }
    let mut made = Filter::create(geometry, hasher)?;
    if kind == Kind::Timed {
        made.start_clock(1000, 5000)?;
    }
    if way == "digest" {
        for key in keys {
            made.insert(made.hasher().digest(key)?)?;
        }
    } else if way == "tuple" {
        for key in keys {
            made.insert(hasher.digest_tuple((key, "-42"))?)?;
        }
    } else {
        made.insert_batch(keys)?;
    }
    made.insert_batch(never)?;
    for key in never {
        made.remove(key)?;
    }
    if kind == Kind::Timed {
        made.advance(5600)?;
    }
    Ok(made)
}

fn run(line: &str) -> Result<()> {
    let words: [&str; 12] = Vec::from_iter(line.split(' '))[..].try_into()?;
    let [
        name,
        kind,
        size,
        hash,
        seed,
        keyed,
        ignore_case,
        unicode,
        prefix,
        length,
        key_type,
        way,
    ] = words;
    let kind = Kind::from_name(kind).ok_or("no such kind")?;
    let secret = (keyed == "1").then_some(*b"sixteen  letters");
    let mut hasher = Hasher::new(HashFunction::from_name(hash).ok_or("no such hash")?)
        .with_seed(seed.parse()?)
        .with_ignore_case(ignore_case == "1")
        .with_prefix(prefix.parse()?)
        .with_key_length(length.parse()?)
        .with_key_type(KeyType::from_name(key_type).ok_or("no such key type")?);
    if let Some(rule) =
        [None, Some(Unicode::Nfc), Some(Unicode::Caseless)][unicode.parse::<usize>()?]
    {
        hasher = hasher.with_unicode(rule);
    }
    if let Some(secret) = &secret {
        hasher = hasher.with_secret(secret)?;
    }
    let listed = |ending: &str| -> Result<Vec<Vec<u8>>> {
        let key = |line: &str| match key_type {
            "int" => Ok(line.parse::<i128>()?.to_le_bytes()[..8].to_vec()),
            _ => Ok(line.into()),
        };
        fs::read_to_string(format!("{name}.{ending}"))?
            .lines()
            .map(key)
            .collect()
    };

    let mut made = build(
        kind,
        size.parse()?,
        hasher,
        way,
        &listed("keys")?,
        &listed("never")?,
    )?;
    made.set_metadata(b"list 7")?;
    let path = format!("rust-{name}.bloom");
    made.save(&path)?;
    let loaded = Filter::load(&path, secret.as_ref())?;
    for key in listed("probes")? {
        let maybe = match kind {
            Kind::Timed => loaded.contains_at(&key, 6000)?,
            _ if way == "tuple" => loaded.contains(hasher.digest_tuple((&key, "-42"))?),
            _ => loaded.contains(&key),
        };
        print!("{}", u8::from(maybe));
    }
    println!();
    Ok(())
}

fn main() -> Result<()> {
    io::stdin().lines().try_for_each(|line| run(&line?))
}
