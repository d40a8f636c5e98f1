//! The table of commands. Each names one key, and gets that key's value and the later arguments.

mod add;
mod cuckoo;
mod native;
mod options;
mod query;
#[cfg(test)]
mod tests;
mod transfer;
mod update;

use std::ffi::CStr;
use std::ops::{Deref, RangeInclusive};

use self::Run::{Read, Write};
pub use self::update::{Change, Update};
use crate::error::{Error, Result};
use crate::reply::Reply;
use crate::value::{Format, Value};

/// What follows the key.
type Arguments<'a> = &'a [&'a [u8]];

#[derive(Clone, Copy)]
pub enum Run {
    /// In place of a value it gets `Error::NotFound` or `Error::WrongType`.
    Read(for<'a> fn(Result<&'a Value>, Arguments) -> Result<Reply<'a>>),
    Write(fn(&mut Update, Arguments) -> Result<Reply<'static>>),
}

pub struct Command {
    pub name: &'static CStr,
    /// How many arguments follow the key. `run` relies on this.
    arguments: RangeInclusive<usize>,
    pub run: Run,
    pub summary: &'static CStr,
}

const ANY: usize = usize::MAX;
/// The command's name and its key.
const LEADING_WORDS: usize = 2;

const fn command(
    name: &'static CStr,
    arguments: RangeInclusive<usize>,
    run: Run,
    summary: &'static CStr,
) -> Command {
    Command {
        name,
        arguments,
        run,
        summary,
    }
}

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    command(c"bf.reserve", 2..=5, Write(add::reserve),
        c"Makes an empty filter"),
    command(c"bf.add", 1..=1, Write(add::add),
        c"Adds an item, making a filter if there is none"),
    command(c"bf.madd", 1..=ANY, Write(add::add_many),
        c"Adds items, making a filter if there is none"),
    command(c"bf.insert", 2..=ANY, Write(add::insert),
        c"Adds items, with options for making the filter"),
    command(c"bf.exists", 1..=1, Read(query::exists),
        c"Tells whether an item may be present"),
    command(c"bf.mexists", 1..=ANY, Read(query::exists_many),
        c"Tells for each item whether it may be present"),
    command(c"bf.card", 0..=0, Read(query::card),
        c"Counts a filter's items"),
    command(c"bf.info", 0..=1, Read(query::info),
        c"Describes a filter"),
    command(c"bf.debug", 0..=0, Read(query::debug),
        c"Describes each layer of a filter"),
    command(c"bf.scandump", 1..=1, Read(transfer::scan_dump),
        c"Gives the next chunk of a filter's dump"),
    command(c"bf.loadchunk", 2..=2, Write(transfer::load_chunk),
        c"Loads a chunk of a filter's dump"),
    command(c"cf.reserve", 1..=ANY, Write(cuckoo::reserve),
        c"Makes an empty cuckoo filter"),
    command(c"cf.add", 1..=1, Write(cuckoo::add::<false>),
        c"Adds a copy of an item, making a cuckoo filter if there is none"),
    command(c"cf.addnx", 1..=1, Write(cuckoo::add::<true>),
        c"As CF.ADD, unless the item may be present"),
    command(c"cf.insert", 2..=ANY, Write(cuckoo::insert::<false>),
        c"Adds a copy of each item, with options for making the cuckoo filter"),
    command(c"cf.insertnx", 2..=ANY, Write(cuckoo::insert::<true>),
        c"As CF.INSERT, but for items that may be present"),
    command(c"cf.exists", 1..=1, Read(query::exists),
        c"Tells whether an item may be in a cuckoo filter"),
    command(c"cf.mexists", 1..=ANY, Read(query::exists_many),
        c"Tells for each item whether it may be in a cuckoo filter"),
    command(c"cf.count", 1..=1, Read(cuckoo::count),
        c"Gives the most copies of an item that there may be"),
    command(c"cf.del", 1..=1, Write(cuckoo::delete),
        c"Removes a copy of an item"),
    command(c"cf.compact", 0..=0, Write(cuckoo::compact),
        c"Moves items into a cuckoo filter's older tables"),
    command(c"cf.info", 0..=0, Read(cuckoo::info),
        c"Describes a cuckoo filter"),
    command(c"cf.debug", 0..=0, Read(cuckoo::debug),
        c"Describes a cuckoo filter in one line"),
    command(c"cf.scandump", 1..=1, Read(cuckoo::scan_dump),
        c"Gives the next chunk of a cuckoo filter's dump"),
    command(c"cf.loadchunk", 2..=2, Write(cuckoo::load_chunk),
        c"Loads a chunk of a cuckoo filter's dump"),
    command(c"bloomwire.reserve", 1..=ANY, Write(native::reserve),
        c"Makes an empty Bloomwire filter of any kind that takes inserts"),
    command(c"bloomwire.info", 0..=0, Read(native::info),
        c"Describes a Bloomwire filter"),
    command(c"bloomwire.advance", 1..=1, Write(native::advance),
        c"Tells a timed filter the time, as a primary does its replicas"),
    command(c"bloomwire.load", 1..=4, Write(transfer::load),
        c"Loads a Bloomwire file, or merges it into a filter"),
    command(c"bloomwire.dump", 0..=0, Read(transfer::dump),
        c"Gives a filter as a Bloomwire file"),
    command(c"bloomwire.contains", 1..=ANY, Read(query::contains),
        c"As BF.MEXISTS, but a key without a filter is an error"),
    command(c"bloomwire.del", 1..=ANY, Write(add::remove),
        c"Removes a copy of each item"),
];

impl Command {
    /// The format of RedisBloom's that the command belongs to, or `File` if it is Bloomwire's own.
    pub fn family(&self) -> Format {
        match self.name.to_bytes() {
            [b'b', b'f', ..] => Format::Chain,
            [b'c', b'f', ..] => Format::Cf,
            _ => Format::File,
        }
    }

    /// The key's value, unless it is of RedisBloom's other family.
    pub fn admit<V: Deref<Target = Value>>(&self, value: Result<V>) -> Result<V> {
        let value = value?;
        match (self.family(), value.format()) {
            (Format::Chain, Format::Cf) | (Format::Cf, Format::Chain) => Err(Error::WrongType),
            _ => Ok(value),
        }
    }

    fn is_one_of(&self, verbs: &[&str]) -> bool {
        let verb = self.name.to_bytes().rsplit(|&byte| byte == b'.').next();
        verbs.iter().any(|one| Some(one.as_bytes()) == verb)
    }

    /// Whether the command has the flag `fast`, as RedisBloom's reads do.
    pub fn is_fast(&self) -> bool {
        matches!(self.run, Read(_)) && ![c"bloomwire.dump", c"bloomwire.info"].contains(&self.name)
    }

    /// Whether it is in the ACL category `@fast`, which RedisBloom gives to other commands.
    pub fn is_in_fast_category(&self) -> bool {
        self.is_one_of(&["reserve", "info", "card"]) && self.name != c"bloomwire.info"
    }

    /// Whether it gives out the filter's bits. Like `SISMEMBER`, a query needs no right to read them.
    pub fn exports(&self) -> bool {
        self.is_one_of(&["scandump", "dump"])
    }

    pub fn removes(&self) -> bool {
        self.is_one_of(&["del", "compact"])
    }

    /// The number of words in the command, negated if there may be more.
    pub fn arity(&self) -> i32 {
        let least = (LEADING_WORDS + self.arguments.start()) as i32;
        if self.arguments.start() == self.arguments.end() {
            least
        } else {
            -least
        }
    }

    pub fn check_arity(&self, words: usize) -> Result<()> {
        match words.checked_sub(LEADING_WORDS) {
            Some(count) if self.arguments.contains(&count) => Ok(()),
            _ => Err(wrong_arity(self.name)),
        }
    }
}

fn wrong_arity(name: &CStr) -> Error {
    let name = name.to_string_lossy();
    Error::Refused(format!("wrong number of arguments for '{name}' command"))
}

fn is_word(argument: &[u8], word: &str) -> bool {
    argument.eq_ignore_ascii_case(word.as_bytes())
}

/// The choice that `word` names.
fn one_of<T: Copy>(what: &str, word: &[u8], all: &[T], name: fn(T) -> &'static str) -> Result<T> {
    let found = all.iter().find(|&&one| is_word(word, name(one)));
    found.copied().ok_or_else(|| {
        let names = Vec::from_iter(all.iter().map(|&one| name(one)));
        Error::Refused(format!("{what} is one of {}", names.join(", ")))
    })
}

/// A word's first three letters in lower case, with zeros for any that it lacks.
fn initial(word: &[u8]) -> [u8; 3] {
    std::array::from_fn(|at| word.get(at).map_or(0, u8::to_ascii_lowercase))
}

fn number<T: std::str::FromStr>(argument: &[u8]) -> Option<T> {
    str::from_utf8(argument).ok()?.parse().ok()
}
