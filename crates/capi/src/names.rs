//! The names and abilities that bindings show, so that none keeps a copy.

use core::ffi::{CStr, c_char};
use core::ptr::null;

use bloomwire::{Ability, Error, HashFunction, KeyType, Kind};

use crate::status::{Failure, Outcome, bloomwire_status, run};

/// The kind takes more keys.
pub const BLOOMWIRE_ABILITY_INSERT: u32 = 1;
/// It removes and counts keys.
pub const BLOOMWIRE_ABILITY_REMOVE: u32 = 2;
/// It unites and intersects with a filter of the same shape.
pub const BLOOMWIRE_ABILITY_MERGE: u32 = 3;
/// It shrinks without the keys.
pub const BLOOMWIRE_ABILITY_FOLD: u32 = 4;
/// It forgets its oldest generation on request.
pub const BLOOMWIRE_ABILITY_TURN: u32 = 5;
/// It can be a `bloomwire_concurrent`.
pub const BLOOMWIRE_ABILITY_SHARE: u32 = 6;
/// It forgets keys as a clock advances.
pub const BLOOMWIRE_ABILITY_EXPIRE: u32 = 7;

/// A code as a byte. 255 stands for any larger one, and is never a valid code.
#[inline]
fn code(value: u32) -> u8 {
    value.try_into().unwrap_or(u8::MAX)
}

#[inline]
pub(crate) fn kind(value: u32) -> Outcome<Kind> {
    Ok(Kind::from_code(code(value)).ok_or(Error::UnknownKind(0))?)
}

#[inline]
pub(crate) fn hash(value: u32) -> Outcome<HashFunction> {
    Ok(HashFunction::from_code(code(value)).ok_or(Error::UnknownHash(0))?)
}

#[inline]
pub(crate) fn key_type(value: u32) -> Outcome<KeyType> {
    Ok(KeyType::from_code(code(value)).ok_or(Error::UnknownKeyType(0))?)
}

fn or_null(name: Outcome<&'static CStr>) -> *const c_char {
    name.map_or(null(), CStr::as_ptr)
}

/// The name of a `BLOOMWIRE_KIND_` value, such as "blocked", or NULL if it is no kind. Codes are
/// below 256. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_kind_name(kind: u32) -> *const c_char {
    or_null(self::kind(kind).map(Kind::c_name))
}

/// The same for a `BLOOMWIRE_HASH_` value.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_hash_name(hash: u32) -> *const c_char {
    or_null(self::hash(hash).map(HashFunction::c_name))
}

/// The same for a `BLOOMWIRE_KEY_TYPE_` value.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_key_type_name(key_type: u32) -> *const c_char {
    or_null(self::key_type(key_type).map(KeyType::c_name))
}

/// 1 if filters of a kind have a `BLOOMWIRE_ABILITY_` value, 0 if not, or an error.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_kind_supports(kind: u32, ability: u32) -> bloomwire_status {
    run(|| {
        let ability = Ability::from_code(code(ability)).ok_or(Failure::ARGUMENT)?;
        Ok(self::kind(kind)?.supports(ability))
    })
}
