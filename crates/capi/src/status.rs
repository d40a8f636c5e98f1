//! Status codes.

use core::ffi::c_char;

pub(crate) use bloomwire::advanced::Failure;
use bloomwire::advanced::describe;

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

macro_rules! constants {
    ($($(#[$doc:meta])* $code:literal $NAME:ident $message:literal $($Variant:ident $(($Value:ty))? $({ $($fields:tt)* })?)?,)*) => {
        pastey::paste! { $(pub const [<BLOOMWIRE_ERROR_ $NAME>]: bloomwire_status = -$code;)* }
    };
}

bloomwire::each_error!(constants);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// Runs a function's body: `()` becomes `BLOOMWIRE_OK`, and a `bool` 0 or 1.
#[inline(always)]
pub(crate) fn run<T: Answer>(body: impl FnOnce() -> Outcome<T>) -> bloomwire_status {
    body().map_or_else(Failure::code, T::status)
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
    let message = match describe(status) {
        Some((_, message)) => message,
        None if status < 0 => c"unknown error",
        None => c"no error",
    };
    message.as_ptr()
}

/// An error's name, which is its constant's after `BLOOMWIRE_ERROR_`, or NULL if it is no error
/// that this release knows. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_status_name(status: bloomwire_status) -> *const c_char {
    describe(status).map_or(core::ptr::null(), |(name, _)| name.as_ptr())
}

/// The library's version, such as "1.2.3". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
