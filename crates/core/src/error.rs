//! What can go wrong.

use core::ffi::CStr;
use core::fmt;

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The rate p is not between 0 and 1.
    InvalidRate,
    /// The rate p is lower than a 64-bit digest, or the filter at hand, can give.
    RateUnreachable,
    /// The size is past the format's limits or this machine's address space.
    TooLarge,
    /// The cells, hashes or generations do not suit the kind.
    InvalidGeometry,
    /// A [`Sizing`](crate::Sizing) does not have exactly two of keys, rate and size.
    InvalidSizing,
    /// The allocator refused.
    OutOfMemory,
    /// The memory given is too small.
    BufferTooSmall,
    /// A scalable filter cannot add a layer. The key was not inserted, and no other was lost.
    Full,
    /// The filter takes keys of one length, and this key has another.
    KeyLength,
    /// A batch's width or offsets do not fit its bytes, or its results have another length.
    InvalidBatch,
    /// This kind of filter does not offer the operation.
    Unsupported,
    /// Two filters differ in this field.
    Mismatch(Field),
    /// The bytes do not start like a Bloomwire file.
    NotAFilter,
    /// The file has this format version, which this release does not know.
    UnknownVersion(u8),
    /// The file has this kind code, which this release does not know.
    UnknownKind(u8),
    /// The file has this hash code, which this release does not know.
    UnknownHash(u8),
    /// The file has these flags, not all of which this release knows.
    UnknownFlags(u8),
    /// The file has this key type code, which this release does not know.
    UnknownKeyType(u8),
    /// The file is shorter than its header says.
    Truncated,
    /// The header does not match its CRC.
    HeaderChecksum,
    /// What follows the header does not match its CRC.
    PayloadChecksum,
    /// The file's fields contradict each other.
    Malformed,
    /// The filter was built with a secret, and none was given.
    SecretRequired,
    /// The filter was built with another secret, or with none.
    WrongSecret,
    /// Only SipHash takes a secret.
    SecretUnsupported,
    /// Metadata is longer than 65,535 bytes.
    MetadataTooLong,
    /// A read or write failed, with the system's error number, or 0 if it gave none.
    Io(i32),
}

/// A parameter in which two filters differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// The kind.
    Kind,
    /// The number of cells.
    Size,
    /// The number of cells that a key sets, k.
    Hashes,
    /// The hash function.
    Hash,
    /// The seed.
    Seed,
    /// The secret.
    Secret,
    /// Case, prefix, key length or key type.
    KeyRules,
}

impl Error {
    /// What went wrong, without the number that some errors carry.
    pub(crate) const fn c_message(self) -> &'static CStr {
        match self {
            Self::InvalidRate => c"the rate p must be above 0 and below 1",
            Self::RateUnreachable => c"the rate p is too low to reach with this many keys",
            Self::TooLarge => c"the filter would be too large",
            Self::InvalidGeometry => {
                c"the size, hash count or generation count does not suit the kind"
            }
            Self::InvalidSizing => {
                c"give two of keys, rate and size (a scalable filter takes keys and rate)"
            }
            Self::OutOfMemory => c"out of memory",
            Self::BufferTooSmall => c"the memory given is too small for the filter",
            Self::Full => c"the filter is full",
            Self::KeyLength => c"the key's length is not the one that the filter was built for",
            Self::InvalidBatch => c"the batch's width, offsets or results do not fit its keys",
            Self::Unsupported => c"this kind of filter does not offer the operation",
            Self::Mismatch(Field::Kind) => c"the filters differ in kind",
            Self::Mismatch(Field::Size) => c"the filters differ in size",
            Self::Mismatch(Field::Hashes) => c"the filters differ in hash count (k)",
            Self::Mismatch(Field::Hash) => c"the filters differ in hash function",
            Self::Mismatch(Field::Seed) => c"the filters differ in seed",
            Self::Mismatch(Field::Secret) => c"the filters differ in secret",
            Self::Mismatch(Field::KeyRules) => {
                c"the filters differ in key rules (case, prefix, key length or key type)"
            }
            Self::NotAFilter => c"not a Bloomwire filter",
            Self::UnknownVersion(_) => c"unknown format version",
            Self::UnknownKind(_) => c"unknown filter kind",
            Self::UnknownHash(_) => c"unknown hash function",
            Self::UnknownFlags(_) => c"unknown flags",
            Self::UnknownKeyType(_) => c"unknown key type",
            Self::Truncated => c"the filter is truncated",
            Self::HeaderChecksum => c"the filter is damaged: its header checksum is wrong",
            Self::PayloadChecksum => c"the filter is damaged: its payload checksum is wrong",
            Self::Malformed => c"the filter is malformed: its fields contradict each other",
            Self::SecretRequired => c"the filter was built with a secret, and none was given",
            Self::WrongSecret => c"the filter was not built with this secret",
            Self::SecretUnsupported => c"only siphash13 takes a secret",
            Self::MetadataTooLong => c"metadata is limited to 65,535 bytes",
            Self::Io(_) => c"a read or write failed",
        }
    }

    pub(crate) const fn message(self) -> &'static str {
        crate::text(self.c_message())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UnknownVersion(code)
            | Self::UnknownKind(code)
            | Self::UnknownHash(code)
            | Self::UnknownFlags(code)
            | Self::UnknownKeyType(code) => write!(f, "{} {code}", self.message()),
            #[cfg(feature = "std")]
            Self::Io(code) if code != 0 => std::io::Error::from_raw_os_error(code).fmt(f),
            _ => f.write_str(self.message()),
        }
    }
}

impl core::error::Error for Error {}

#[cfg(feature = "std")]
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::Truncated,
            std::io::ErrorKind::OutOfMemory => Self::OutOfMemory,
            _ => Self::Io(error.raw_os_error().unwrap_or(0)),
        }
    }
}
