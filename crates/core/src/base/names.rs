//! The choices that a file records by a code, and people by a name.

use core::ffi::CStr;
use core::fmt;

/// One of the crate's own texts, which end in a NUL for C's sake.
pub(crate) const fn text(message: &'static CStr) -> &'static str {
    match message.to_str() {
        Ok(text) => text,
        Err(_) => "",
    }
}

/// A text that ends in its only NUL, for C.
pub(crate) const fn c_text(text: &'static str) -> &'static CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => c"",
    }
}

macro_rules! named {
    ([$(#[$about:meta])* $Enum:ident] $($(#[$doc:meta])* $code:literal $Item:ident $name:literal $($module:ident)?,)*) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum $Enum {
            $($(#[$doc])* $Item = $code,)*
        }

        impl $Enum {
            /// Every one that this release knows. Later releases may know more.
            pub const ALL: &[Self] = &[$(Self::$Item),*];

            /// The name that the command line and the docs use.
            pub const fn name(self) -> &'static str {
                text(self.c_name())
            }

            /// The one with this [`name`](Self::name), in any letter case.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|one| one.name().eq_ignore_ascii_case(name))
            }

            /// The name, for C.
            pub const fn c_name(self) -> &'static CStr {
                match self {
                    $(Self::$Item => const { c_text(concat!($name, "\0")) },)*
                }
            }

            /// The one that has this number in a file and in C. `as u8` gives the number.
            #[inline]
            pub const fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$Item),)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for $Enum {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

each_kind!(
    named,
    /// How a filter lays keys out, and so what it can do.
    Kind
);

each_hash!(
    named,
    /// The hash function.
    HashFunction
);

named! {
    [
        /// How a line of text spells a key. See [`Hasher::with_key_type`](crate::Hasher::with_key_type).
        KeyType
    ]
    /// The line's own bytes.
    0 Text "text",
    /// Two hexadecimal digits for each byte.
    1 Hex "hex",
    /// A decimal integer.
    2 Int "int",
    /// A domain name. An entry can cover a name's subdomains.
    3 Domain "domain",
    /// An IP address. An entry can cover a block of addresses.
    4 Ip "ip",
}

named! {
    [
        /// Something that only some kinds can do: see [`Kind::supports`].
        Ability
    ]
    /// Take more keys.
    1 Insert "insert",
    /// Remove and count keys.
    2 Remove "remove",
    /// Unite and intersect with a filter of the same shape.
    3 Merge "merge",
    /// Shrink without the keys.
    4 Fold "fold",
    /// Forget its oldest generation on request.
    5 Turn "turn",
    /// Take inserts from several threads at once.
    6 Share "share",
    /// Forget keys as a clock advances.
    7 Expire "expire",
}

impl Kind {
    /// The default kind of a small filter: blocked from 10% to 0.1%, else classic. See
    /// [`default_for`](Self::default_for).
    pub const fn for_rate(rate: f64) -> Self {
        if 0.001 <= rate && rate <= 0.1 {
            Self::Blocked
        } else {
            Self::Classic
        }
    }
}

#[allow(clippy::derivable_impls, reason = "the variants come from a list")]
impl Default for HashFunction {
    fn default() -> Self {
        Self::SipHash13
    }
}

#[allow(clippy::derivable_impls, reason = "the variants come from a list")]
impl Default for KeyType {
    fn default() -> Self {
        Self::Text
    }
}
