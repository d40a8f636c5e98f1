//! The kinds as types, and what they can do as traits, for [`Typed`](crate::Typed) filters.

pub(crate) mod blocked;
pub(crate) mod classic;
pub(crate) mod counting;
pub(crate) mod cuckoo;
pub(crate) mod ribbon;
pub(crate) mod scalable;
pub(crate) mod timed;
pub(crate) mod window;

#[doc(hidden)]
pub use crate::types::Share;
pub use crate::types::{AnyKind, Expire, Fold, Insert, KindType, Merge, Remove, Turn};

macro_rules! export {
    ([] $($(#[$doc:meta])* $code:literal $Kind:ident $name:literal $module:ident,)*) => {
        $(pub use $module::$Kind;)*
    };
}

each_kind!(export);
