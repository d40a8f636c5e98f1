//! One thing to time, and its name.

use anyhow::{Result, bail};

use crate::keys::Shape;
use crate::subjects::Call;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    Insert,
    Present,
    Absent,
    /// Queries that are each present or absent by the toss of a coin.
    Mixed,
    /// Allocating a filter and inserting all its keys.
    Build,
}

pub struct Trial<'a> {
    pub name: &'a str,
    pub subject: &'a str,
    pub call: Call,
    /// Passed to `Subject::tune`.
    pub setting: Option<&'a str>,
    pub shape: Shape,
    pub operation: Operation,
}

impl<'a> Trial<'a> {
    pub fn parse(name: &'a str) -> Result<Self> {
        let [subject, call, shape, operation] = name.split('/').collect::<Vec<_>>()[..] else {
            bail!("{name} is not SUBJECT/CALL/KEYS/OPERATION");
        };
        let (call, setting) = call
            .split_once('@')
            .map_or((call, None), |(call, setting)| (call, Some(setting)));
        Ok(Self {
            name,
            subject,
            setting,
            call: match call {
                "single" => Call::Single,
                "batch" => Call::Batch,
                "two-threads" => Call::TwoThreads,
                _ => bail!("{name}: unknown call {call}"),
            },
            shape: match shape {
                "u64" => Shape::Int,
                "16-byte" => Shape::Id,
                "text" => Shape::Text,
                "strided" if operation == "build" => Shape::Strided,
                "digest" => Shape::Digest,
                _ => bail!("{name}: unknown keys {shape}"),
            },
            operation: match operation {
                "insert" => Operation::Insert,
                "present" => Operation::Present,
                "absent" => Operation::Absent,
                "mixed" => Operation::Mixed,
                "build" => Operation::Build,
                _ => bail!("{name}: unknown operation {operation}"),
            },
        })
    }
}
