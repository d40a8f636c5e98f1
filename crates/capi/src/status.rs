//! Status codes.

use core::ffi::c_char;

use bloomwire::{Error, Field};

/// An answer (0 or 1) or an error (negative). Later releases may add errors.
pub type bloomwire_status = i32;

/// The call succeeded.
pub const BLOOMWIRE_OK: bloomwire_status = 0;
/// The key is certainly absent. From an insert: it was, so it is new. From a removal: nothing
/// was removed.
pub const BLOOMWIRE_ABSENT: bloomwire_status = 0;
/// The key may be present. From an insert: it may have been there already. From a removal: it
/// was removed.
pub const BLOOMWIRE_MAYBE: bloomwire_status = 1;

/// A pointer is NULL or misaligned, a number is out of range, or a struct's `size` is wrong.
pub const BLOOMWIRE_ERROR_INVALID_ARGUMENT: bloomwire_status = -1;
/// The handle is NULL or zeroed: its constructor failed, or it was freed.
pub const BLOOMWIRE_ERROR_INVALID_HANDLE: bloomwire_status = -2;
/// The filter is a view, a mapped file or external, and cannot change.
pub const BLOOMWIRE_ERROR_READ_ONLY: bloomwire_status = -3;
/// The rate p is not between 0 and 1.
pub const BLOOMWIRE_ERROR_INVALID_RATE: bloomwire_status = -4;
/// The rate p is lower than a 64-bit digest, or the filter at hand, can give.
pub const BLOOMWIRE_ERROR_RATE_UNREACHABLE: bloomwire_status = -5;
/// The size is past the format's limits or this machine's address space.
pub const BLOOMWIRE_ERROR_TOO_LARGE: bloomwire_status = -6;
/// The cells, hashes or generations do not suit the kind.
pub const BLOOMWIRE_ERROR_INVALID_GEOMETRY: bloomwire_status = -7;
/// A sizing does not have exactly two of keys, rate and size.
pub const BLOOMWIRE_ERROR_INVALID_SIZING: bloomwire_status = -8;
/// The allocator refused.
pub const BLOOMWIRE_ERROR_OUT_OF_MEMORY: bloomwire_status = -9;
/// The memory given is too small.
pub const BLOOMWIRE_ERROR_BUFFER_TOO_SMALL: bloomwire_status = -10;
/// A scalable filter cannot add a layer, or a cuckoo filter has no room. The key was not inserted,
/// and no other was lost.
pub const BLOOMWIRE_ERROR_FULL: bloomwire_status = -11;
/// The filter takes keys of one length, and this key has another.
pub const BLOOMWIRE_ERROR_KEY_LENGTH: bloomwire_status = -12;
/// A batch's width or offsets do not fit its bytes.
pub const BLOOMWIRE_ERROR_INVALID_BATCH: bloomwire_status = -13;
/// This kind of filter, an external filter or this build does not offer the operation.
pub const BLOOMWIRE_ERROR_UNSUPPORTED: bloomwire_status = -14;
/// The bytes do not start like a Bloomwire file.
pub const BLOOMWIRE_ERROR_NOT_A_FILTER: bloomwire_status = -15;
/// This release does not know the file's format version.
pub const BLOOMWIRE_ERROR_UNKNOWN_VERSION: bloomwire_status = -16;
/// This release does not know the kind.
pub const BLOOMWIRE_ERROR_UNKNOWN_KIND: bloomwire_status = -17;
/// This release does not know the hash function.
pub const BLOOMWIRE_ERROR_UNKNOWN_HASH: bloomwire_status = -18;
/// This release does not know one of the file's flags.
pub const BLOOMWIRE_ERROR_UNKNOWN_FLAGS: bloomwire_status = -19;
/// This release does not know the key type.
pub const BLOOMWIRE_ERROR_UNKNOWN_KEY_TYPE: bloomwire_status = -20;
/// The file is shorter than its header says.
pub const BLOOMWIRE_ERROR_TRUNCATED: bloomwire_status = -21;
/// The header does not match its CRC.
pub const BLOOMWIRE_ERROR_HEADER_CHECKSUM: bloomwire_status = -22;
/// What follows the header does not match its CRC.
pub const BLOOMWIRE_ERROR_PAYLOAD_CHECKSUM: bloomwire_status = -23;
/// The file's fields contradict each other.
pub const BLOOMWIRE_ERROR_MALFORMED: bloomwire_status = -24;
/// The filter was built with a secret, and none was given.
pub const BLOOMWIRE_ERROR_SECRET_REQUIRED: bloomwire_status = -25;
/// The filter was built with another secret, or with none.
pub const BLOOMWIRE_ERROR_WRONG_SECRET: bloomwire_status = -26;
/// Only SipHash takes a secret.
pub const BLOOMWIRE_ERROR_SECRET_UNSUPPORTED: bloomwire_status = -27;
/// Metadata is longer than 65,535 bytes.
pub const BLOOMWIRE_ERROR_METADATA_TOO_LONG: bloomwire_status = -28;
/// A read callback failed, or a file operation did; `errno` then has the cause.
/// On Windows `GetLastError()` has it instead.
pub const BLOOMWIRE_ERROR_IO: bloomwire_status = -29;
/// Two filters differ in kind, or a file is not of the kind that its constructor names.
pub const BLOOMWIRE_ERROR_MISMATCH_KIND: bloomwire_status = -30;
/// Two filters differ in size.
pub const BLOOMWIRE_ERROR_MISMATCH_SIZE: bloomwire_status = -31;
/// Two filters differ in hash count, k.
pub const BLOOMWIRE_ERROR_MISMATCH_HASHES: bloomwire_status = -32;
/// Two filters differ in hash function, or a file has another than its constructor names.
pub const BLOOMWIRE_ERROR_MISMATCH_HASH: bloomwire_status = -33;
/// Two filters differ in seed.
pub const BLOOMWIRE_ERROR_MISMATCH_SEED: bloomwire_status = -34;
/// Two filters differ in secret.
pub const BLOOMWIRE_ERROR_MISMATCH_SECRET: bloomwire_status = -35;
/// Two filters differ in case, Unicode rule, prefix, key length or key type.
pub const BLOOMWIRE_ERROR_MISMATCH_KEY_RULES: bloomwire_status = -36;
/// mix64 was given a key length other than 8, or another key rule.
pub const BLOOMWIRE_ERROR_KEY_RULES_UNSUPPORTED: bloomwire_status = -37;
/// An integer was inserted under a case or Unicode rule, which would make many integers one key.
pub const BLOOMWIRE_ERROR_INTEGER_AS_TEXT: bloomwire_status = -38;
/// Under a Unicode rule, a key is not UTF-8 or has a character that is not assigned.
pub const BLOOMWIRE_ERROR_INVALID_TEXT: bloomwire_status = -39;
/// The filter has a Unicode rule, the key is not ASCII, and this build has no Unicode tables.
pub const BLOOMWIRE_ERROR_NO_UNICODE: bloomwire_status = -40;
/// The timed filter's clock has not been started.
pub const BLOOMWIRE_ERROR_NO_CLOCK: bloomwire_status = -41;
/// The duration is 0, or the clock has been started already.
pub const BLOOMWIRE_ERROR_INVALID_CLOCK: bloomwire_status = -42;
/// A cuckoo filter holds as many copies of the key as fit. The key still tests present.
pub const BLOOMWIRE_ERROR_TOO_MANY_COPIES: bloomwire_status = -43;
/// A static filter was asked to change, or to start empty.
pub const BLOOMWIRE_ERROR_IMMUTABLE: bloomwire_status = -44;
/// A key is both a member of an exact list and listed as one that must test absent.
pub const BLOOMWIRE_ERROR_CONFLICT: bloomwire_status = -45;
/// The bytes do not start like a Bloomwire patch.
pub const BLOOMWIRE_ERROR_NOT_A_PATCH: bloomwire_status = -46;
/// The patch does not match its CRC, is cut short, or has bytes after its end.
pub const BLOOMWIRE_ERROR_DAMAGED_PATCH: bloomwire_status = -47;
/// The patch was made for another file.
pub const BLOOMWIRE_ERROR_WRONG_BASE: bloomwire_status = -48;
/// The file is already the one that the patch makes.
pub const BLOOMWIRE_ERROR_ALREADY_APPLIED: bloomwire_status = -49;
/// The spare slot is being read or written.
pub const BLOOMWIRE_ERROR_SLOT_BUSY: bloomwire_status = -50;
/// The flash's range, sector size or write size does not suit two slots.
pub const BLOOMWIRE_ERROR_INVALID_FLASH: bloomwire_status = -51;

/// An error code on its way out.
#[derive(Clone, Copy)]
pub(crate) struct Failure(pub(crate) core::num::NonZeroI32);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub(crate) const ARGUMENT: Self = Self::new(BLOOMWIRE_ERROR_INVALID_ARGUMENT);
    pub(crate) const HANDLE: Self = Self::new(BLOOMWIRE_ERROR_INVALID_HANDLE);
    pub(crate) const READ_ONLY: Self = Self::new(BLOOMWIRE_ERROR_READ_ONLY);

    const fn new(code: bloomwire_status) -> Self {
        Self(match core::num::NonZeroI32::new(code) {
            Some(code) => code,
            None => core::num::NonZeroI32::MIN,
        })
    }
}

/// Pairs each of the core's errors with its code, both ways.
macro_rules! codes {
    ($($code:ident = $variant:ident $(($pattern:pat => $example:expr))?,)*) => {
        impl From<Error> for Failure {
            #[inline]
            fn from(error: Error) -> Self {
                match error {
                    $(Error::$variant $(($pattern))? => const { Self::new($code) },)*
                    _ => Self::ARGUMENT,
                }
            }
        }

        /// The constant's name, and a NUL.
        fn constant_for(status: bloomwire_status) -> Option<&'static str> {
            Some(match status {
                BLOOMWIRE_ERROR_INVALID_ARGUMENT => "BLOOMWIRE_ERROR_INVALID_ARGUMENT\0",
                BLOOMWIRE_ERROR_INVALID_HANDLE => "BLOOMWIRE_ERROR_INVALID_HANDLE\0",
                BLOOMWIRE_ERROR_READ_ONLY => "BLOOMWIRE_ERROR_READ_ONLY\0",
                $($code => concat!(stringify!($code), "\0"),)*
                _ => return None,
            })
        }

        fn error_for(status: bloomwire_status) -> Option<Error> {
            match status {
                $($code => Some(Error::$variant $(($example))?),)*
                _ => None,
            }
        }
    };
}

codes! {
    BLOOMWIRE_ERROR_INVALID_RATE = InvalidRate,
    BLOOMWIRE_ERROR_RATE_UNREACHABLE = RateUnreachable,
    BLOOMWIRE_ERROR_TOO_LARGE = TooLarge,
    BLOOMWIRE_ERROR_INVALID_GEOMETRY = InvalidGeometry,
    BLOOMWIRE_ERROR_INVALID_SIZING = InvalidSizing,
    BLOOMWIRE_ERROR_OUT_OF_MEMORY = OutOfMemory,
    BLOOMWIRE_ERROR_BUFFER_TOO_SMALL = BufferTooSmall,
    BLOOMWIRE_ERROR_FULL = Full,
    BLOOMWIRE_ERROR_KEY_LENGTH = KeyLength,
    BLOOMWIRE_ERROR_INVALID_BATCH = InvalidBatch,
    BLOOMWIRE_ERROR_UNSUPPORTED = Unsupported,
    BLOOMWIRE_ERROR_NOT_A_FILTER = NotAFilter,
    BLOOMWIRE_ERROR_UNKNOWN_VERSION = UnknownVersion(_ => 0),
    BLOOMWIRE_ERROR_UNKNOWN_KIND = UnknownKind(_ => 0),
    BLOOMWIRE_ERROR_UNKNOWN_HASH = UnknownHash(_ => 0),
    BLOOMWIRE_ERROR_UNKNOWN_FLAGS = UnknownFlags(_ => 0),
    BLOOMWIRE_ERROR_UNKNOWN_KEY_TYPE = UnknownKeyType(_ => 0),
    BLOOMWIRE_ERROR_TRUNCATED = Truncated,
    BLOOMWIRE_ERROR_HEADER_CHECKSUM = HeaderChecksum,
    BLOOMWIRE_ERROR_PAYLOAD_CHECKSUM = PayloadChecksum,
    BLOOMWIRE_ERROR_MALFORMED = Malformed,
    BLOOMWIRE_ERROR_SECRET_REQUIRED = SecretRequired,
    BLOOMWIRE_ERROR_WRONG_SECRET = WrongSecret,
    BLOOMWIRE_ERROR_SECRET_UNSUPPORTED = SecretUnsupported,
    BLOOMWIRE_ERROR_METADATA_TOO_LONG = MetadataTooLong,
    BLOOMWIRE_ERROR_IO = Io(_ => 0),
    BLOOMWIRE_ERROR_MISMATCH_KIND = Mismatch(Field::Kind => Field::Kind),
    BLOOMWIRE_ERROR_MISMATCH_SIZE = Mismatch(Field::Size => Field::Size),
    BLOOMWIRE_ERROR_MISMATCH_HASHES = Mismatch(Field::Hashes => Field::Hashes),
    BLOOMWIRE_ERROR_MISMATCH_HASH = Mismatch(Field::Hash => Field::Hash),
    BLOOMWIRE_ERROR_MISMATCH_SEED = Mismatch(Field::Seed => Field::Seed),
    BLOOMWIRE_ERROR_MISMATCH_SECRET = Mismatch(Field::Secret => Field::Secret),
    BLOOMWIRE_ERROR_MISMATCH_KEY_RULES = Mismatch(Field::KeyRules => Field::KeyRules),
    BLOOMWIRE_ERROR_KEY_RULES_UNSUPPORTED = KeyRulesUnsupported,
    BLOOMWIRE_ERROR_INTEGER_AS_TEXT = IntegerAsText,
    BLOOMWIRE_ERROR_INVALID_TEXT = InvalidText,
    BLOOMWIRE_ERROR_NO_UNICODE = NoUnicode,
    BLOOMWIRE_ERROR_NO_CLOCK = NoClock,
    BLOOMWIRE_ERROR_INVALID_CLOCK = InvalidClock,
    BLOOMWIRE_ERROR_TOO_MANY_COPIES = TooManyCopies,
    BLOOMWIRE_ERROR_IMMUTABLE = Immutable,
    BLOOMWIRE_ERROR_CONFLICT = Conflict,
    BLOOMWIRE_ERROR_NOT_A_PATCH = NotAPatch,
    BLOOMWIRE_ERROR_DAMAGED_PATCH = DamagedPatch,
    BLOOMWIRE_ERROR_WRONG_BASE = WrongBase,
    BLOOMWIRE_ERROR_ALREADY_APPLIED = AlreadyApplied,
    BLOOMWIRE_ERROR_SLOT_BUSY = SlotBusy,
    BLOOMWIRE_ERROR_INVALID_FLASH = InvalidFlash,
}

/// Runs a function's body: `()` becomes `BLOOMWIRE_OK`, and a `bool` 0 or 1.
#[inline(always)]
pub(crate) fn run<T: Answer>(body: impl FnOnce() -> Outcome<T>) -> bloomwire_status {
    body().map_or_else(|failure| failure.0.get(), T::status)
}

pub(crate) trait Answer {
    fn status(self) -> bloomwire_status;
}

impl Answer for () {
    fn status(self) -> bloomwire_status {
        BLOOMWIRE_OK
    }
}

impl Answer for bool {
    fn status(self) -> bloomwire_status {
        self.into()
    }
}

impl Answer for bloomwire_status {
    fn status(self) -> bloomwire_status {
        self
    }
}

/// A status in English. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_strerror(status: bloomwire_status) -> *const c_char {
    let message = match status {
        0.. => c"no error",
        BLOOMWIRE_ERROR_INVALID_ARGUMENT => c"invalid argument",
        BLOOMWIRE_ERROR_INVALID_HANDLE => c"the handle is not open",
        BLOOMWIRE_ERROR_READ_ONLY => c"the filter is read-only",
        _ => error_for(status).map_or(c"unknown error", Error::c_message),
    };
    message.as_ptr()
}

/// An error's name, which is its constant's after `BLOOMWIRE_ERROR_`, or NULL if it is no error
/// that this release knows. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_status_name(status: bloomwire_status) -> *const c_char {
    let name = constant_for(status).and_then(|name| name.strip_prefix("BLOOMWIRE_ERROR_"));
    name.map_or(core::ptr::null(), |name| name.as_ptr().cast())
}

/// The library's version, such as "1.2.3". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
