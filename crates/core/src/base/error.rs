//! What can go wrong.

use core::ffi::CStr;
use core::fmt;

use crate::base::names::{HashFunction, KeyType, Kind, c_text, text};

/// A value, or why a call failed.
pub type Result<T, E = Error> = core::result::Result<T, E>;

macro_rules! errors {
    ($($(#[doc = $doc:literal])* $code:literal $NAME:ident $message:literal
        $($Variant:ident $(($Value:ty))? $({ $expected:ident, $found:ident: $Choice:ty })?)?,)*) => {
        /// Why a call failed. Each variant is shown with its message.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        #[repr(u8)]
        pub enum Error {
            /// Two filters differ in this field.
            Mismatch(Field) = 0,
            $($(
                #[doc = concat!("\"", $message, "\".")]
                $Variant $(($Value))? $({
                    /// What the type, or the first filter, has.
                    $expected: $Choice,
                    /// What was given.
                    $found: $Choice,
                })? = $code,
            )?)*
        }

        impl Error {
            /// The number that stands for this error in C and the other languages. It is negative.
            #[inline]
            pub const fn code(self) -> i32 {
                // Apart from the field's, each code is the variant's own number, so this is a load.
                #[inline]
                const fn own(error: &Error) -> u8 {
                    match error {
                        Error::Mismatch(_) => 0,
                        $($(Error::$Variant { .. } => $code,)?)*
                    }
                }
                -(if let Self::Mismatch(field) = self { field as u8 } else { own(&self) } as i32)
            }
        }

        /// The name and the message of the error with this [`code`](Error::code).
        #[inline]
        pub const fn describe(code: i32) -> Option<(&'static CStr, &'static CStr)> {
            match code.wrapping_neg() {
                $($code => Some(const {
                    (c_text(concat!(stringify!($NAME), "\0")), c_text(concat!($message, "\0")))
                }),)*
                _ => None,
            }
        }
    };
}

each_error!(errors);

/// A parameter in which two filters differ. Kinds and hash functions have errors of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Field {
    /// The number of cells.
    Size = 31,
    /// The number of cells that a key sets, k.
    Hashes = 32,
    /// The seed.
    Seed = 34,
    /// The secret.
    Secret = 35,
    /// Being verbatim, case, Unicode rule, prefix, key length or key type.
    KeyRules = 36,
}

impl Error {
    /// What went wrong, without the values that some errors carry.
    pub(crate) const fn message(self) -> &'static str {
        match describe(self.code()) {
            Some((_, message)) => text(message),
            None => "",
        }
    }
}

impl fmt::Display for Error {
    #[allow(clippy::wildcard_enum_match_arm, reason = "the rest is a message")]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UnknownVersion(code)
            | Self::UnknownKind(code)
            | Self::UnknownHash(code)
            | Self::UnknownFlags(code)
            | Self::UnknownKeyType(code) => write!(f, "{} {code}", self.message()),
            Self::WrongKind { expected, found } => {
                write!(f, "the filter is {found}, not {expected}")
            }
            Self::WrongHash { expected, found } => {
                write!(f, "the filter's hash is {found}, not {expected}")
            }
            Self::Spelling(KeyType::Hex) => f.write_str("not hex with two digits for each byte"),
            Self::Spelling(KeyType::Int) => f.write_str("not a decimal integer of up to 64 bits"),
            Self::Spelling(KeyType::Domain) => f.write_str("not a domain name"),
            Self::Spelling(KeyType::Ip) => f.write_str("not an IP address, block or range"),
            #[cfg(feature = "std")]
            Self::Io(code) if code != 0 => std::io::Error::from_raw_os_error(code).fmt(f),
            _ => f.write_str(self.message()),
        }
    }
}

impl core::error::Error for Error {}

#[cfg(feature = "std")]
impl From<std::io::Error> for Error {
    #[expect(clippy::wildcard_enum_match_arm, reason = "the rest is a number")]
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::Truncated,
            std::io::ErrorKind::OutOfMemory => Self::OutOfMemory,
            _ => Self::Io(error.raw_os_error().unwrap_or(0)),
        }
    }
}
