//! What can go wrong.

use core::ffi::CStr;
use core::fmt;

use crate::base::names::{HashFunction, KeyType, Kind};

/// A value, or why a call failed.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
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
    /// A scalable filter cannot add a layer, or a cuckoo filter has no room. The key was not
    /// inserted, and no other was lost.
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
    /// A typed filter was given a file or geometry of another kind.
    WrongKind {
        /// The kind that the type names.
        expected: Kind,
        /// The kind that was given.
        found: Kind,
    },
    /// A typed filter was given a file or hasher with another hash function.
    WrongHash {
        /// The function that the type names.
        expected: HashFunction,
        /// The function that was given.
        found: HashFunction,
    },
    /// Text does not spell a key of this type.
    #[doc(hidden)]
    Spelling(KeyType),
    /// mix64 was given a key length other than 8, or another key rule.
    KeyRulesUnsupported,
    /// An integer was inserted under a case or Unicode rule, which would make many integers one key.
    IntegerAsText,
    /// Under a Unicode rule, a key is not UTF-8 or has a character that is not assigned.
    InvalidText,
    /// The filter has a Unicode rule, the key is not ASCII, and this build has no Unicode tables.
    NoUnicode,
    /// The timed filter's clock has not been started.
    NoClock,
    /// The duration is 0, or the clock has been started already.
    InvalidClock,
    /// A cuckoo filter holds as many copies of the key as fit. The key still tests present.
    TooManyCopies,
    /// A static filter was asked to change, or to start empty.
    Immutable,
    /// A key is both a member of an exact list and listed as one that must test absent.
    Conflict,
    /// The bytes do not start like a Bloomwire patch.
    NotAPatch,
    /// The patch does not match its CRC, is cut short, or has bytes after its end.
    DamagedPatch,
    /// The patch was made for another file.
    WrongBase,
    /// The file is already the one that the patch makes.
    AlreadyApplied,
    /// The spare slot is being read or written.
    SlotBusy,
    /// The flash's range, sector size or write size does not suit two slots.
    InvalidFlash,
}

/// A parameter in which two filters differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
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
    /// Case, Unicode rule, prefix, key length or key type.
    KeyRules,
}

impl Error {
    /// What went wrong, without the number that some errors carry.
    #[doc(hidden)]
    pub const fn c_message(self) -> &'static CStr {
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
            Self::WrongKind { .. } => c"the filter is of another kind",
            Self::WrongHash { .. } => c"the filter has another hash function",
            Self::Spelling(KeyType::Hex) => c"not hex with two digits for each byte",
            Self::Spelling(_) => c"not a decimal integer of up to 64 bits",
            Self::KeyRulesUnsupported => c"mix64 takes keys of 8 bytes, and no other key rule",
            Self::IntegerAsText => c"a filter that folds case or normalises text cannot take integers",
            Self::InvalidText => c"the key is not UTF-8, or has a character that Unicode has not assigned",
            Self::NoUnicode => c"this build has no Unicode tables, so this filter takes only ASCII keys",
            Self::NoClock => c"the filter's clock has not been started",
            Self::InvalidClock => c"a clock is started once, with a duration above 0",
            Self::TooManyCopies => c"the filter holds as many copies of this key as fit",
            Self::Immutable => c"a static filter is built from all its keys at once: build a new one from the whole list",
            Self::Conflict => c"a key is both a member and on the list of keys that must test absent",
            Self::NotAPatch => c"not a Bloomwire patch",
            Self::DamagedPatch => c"the patch is damaged or cut short",
            Self::WrongBase => c"the patch was made for another file",
            Self::AlreadyApplied => c"the file is already the one that the patch makes",
            Self::SlotBusy => c"the spare slot is being read or written",
            Self::InvalidFlash => c"the flash's range, sector size or write size does not suit two slots",
        }
    }

    pub(crate) const fn message(self) -> &'static str {
        crate::base::names::text(self.c_message())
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
