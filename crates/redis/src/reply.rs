//! What a command answers. The server spells it in RESP2 or RESP3.

use std::borrow::Cow;
use std::ffi::CStr;

use crate::error::Error;

#[derive(Debug, PartialEq)]
pub enum Reply<'a> {
    Status(&'static CStr),
    Error(Error),
    Null,
    /// A boolean in RESP3; 0 or 1 in RESP2.
    Flag(bool),
    /// False in RESP3; -1 in RESP2.
    NoRoom,
    Integer(i64),
    /// A double in RESP3; text in RESP2.
    Fraction(f64),
    Bytes(Cow<'a, [u8]>),
    Array(Vec<Self>),
    /// In RESP2, an array of names and values in turn.
    Map(Vec<(&'static CStr, Self)>),
    /// In RESP2, an array of the value alone.
    Field(&'static CStr, Box<Self>),
}

impl Reply<'_> {
    pub const OK: Self = Self::Status(c"OK");

    pub fn text(text: impl Into<String>) -> Self {
        Self::Bytes(text.into().into_bytes().into())
    }

    pub fn count(count: u64) -> Self {
        Self::Integer(count.try_into().unwrap_or(i64::MAX))
    }
}
