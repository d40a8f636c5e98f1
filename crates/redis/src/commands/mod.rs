//! The table of commands. Each names one key, and gets that key's value and the later arguments.

mod add;
mod options;
mod query;
#[cfg(test)]
mod tests;
mod transfer;
mod update;

use std::ffi::CStr;
use std::ops::RangeInclusive;

pub use self::update::Update;
use crate::error::{Error, Result};
use crate::reply::Reply;
use crate::value::Value;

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

pub const COMMANDS: &[Command] = &[
    Command {
        name: c"bf.reserve",
        arguments: 2..=5,
        run: Run::Write(add::reserve),
        summary: c"Makes an empty filter",
    },
    Command {
        name: c"bf.add",
        arguments: 1..=1,
        run: Run::Write(add::add),
        summary: c"Adds an item, making a filter if there is none",
    },
    Command {
        name: c"bf.madd",
        arguments: 1..=ANY,
        run: Run::Write(add::add_many),
        summary: c"Adds items, making a filter if there is none",
    },
    Command {
        name: c"bf.insert",
        arguments: 2..=ANY,
        run: Run::Write(add::insert),
        summary: c"Adds items, with options for making the filter",
    },
    Command {
        name: c"bf.exists",
        arguments: 1..=1,
        run: Run::Read(query::exists),
        summary: c"Tells whether an item may be present",
    },
    Command {
        name: c"bf.mexists",
        arguments: 1..=ANY,
        run: Run::Read(query::exists_many),
        summary: c"Tells for each item whether it may be present",
    },
    Command {
        name: c"bf.card",
        arguments: 0..=0,
        run: Run::Read(query::card),
        summary: c"Counts a filter's items",
    },
    Command {
        name: c"bf.info",
        arguments: 0..=1,
        run: Run::Read(query::info),
        summary: c"Describes a filter",
    },
    Command {
        name: c"bf.scandump",
        arguments: 1..=1,
        run: Run::Read(transfer::scan_dump),
        summary: c"Gives the next chunk of a filter's dump",
    },
    Command {
        name: c"bf.loadchunk",
        arguments: 2..=2,
        run: Run::Write(transfer::load_chunk),
        summary: c"Loads a chunk of a filter's dump",
    },
    Command {
        name: c"bloomwire.load",
        arguments: 1..=2,
        run: Run::Write(transfer::load),
        summary: c"Loads a Bloomwire file, or merges it into a filter",
    },
    Command {
        name: c"bloomwire.dump",
        arguments: 0..=0,
        run: Run::Read(transfer::dump),
        summary: c"Gives a filter as a Bloomwire file",
    },
    Command {
        name: c"bloomwire.contains",
        arguments: 1..=ANY,
        run: Run::Read(query::contains),
        summary: c"As BF.MEXISTS, but a key without a filter is an error",
    },
];

impl Command {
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

fn number<T: std::str::FromStr>(argument: &[u8]) -> Option<T> {
    str::from_utf8(argument).ok()?.parse().ok()
}
