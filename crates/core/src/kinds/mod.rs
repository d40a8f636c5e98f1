//! The kinds as types, and what they can do as traits, for [`Typed`](crate::Typed) filters.

#[macro_use]
mod table;

#[macro_use]
pub(crate) mod layout;

pub(crate) mod abilities;
pub(crate) mod clock;

pub(crate) mod cells;

mod bare;
pub(crate) mod blocked;
pub(crate) mod classic;
pub(crate) mod counting;
pub(crate) mod cuckoo;
pub(crate) mod elastic;
pub(crate) mod scalable;
pub(crate) mod static_;
pub(crate) mod timed;
pub(crate) mod window;

pub(crate) mod dispatch;

pub(crate) mod advice;
mod folding;
pub(crate) mod planning;
pub(crate) mod textbook;

pub use crate::base::types::{AnyKind, Expire, Fold, Insert, KindType, Merge, Remove, Share, Turn};

macro_rules! export {
    ([] $($(#[$doc:meta])* $code:literal $Kind:ident $name:literal $module:ident,)*) => {
        $(pub use $module::$Kind;)*
    };
}

each_kind!(export);
