//! Hashers and digests.

use core::ffi::c_void;

use bloomwire::{Digest, Error, HashFunction, Hasher, Unicode};

use crate::batch::{bloomwire_keys, bloomwire_slice, slices, with_keys};
use crate::digest::bloomwire_digest;
use crate::handle::{Open, bloomwire_filter};
use crate::names;
use crate::pointers::{Resident, bytes, filled, input, output, secret, sized};
use crate::status::{Failure, Outcome, bloomwire_status, run};

/// The length of a secret.
pub const BLOOMWIRE_SECRET_BYTES: usize = 16;

/// SipHash-1-3.
pub const BLOOMWIRE_HASH_DEFAULT: u32 = 0;

macro_rules! constants {
    ([] $($(#[$doc:meta])* $code:literal $Hash:ident $name:literal $module:ident,)*) => {
        pastey::paste! { $(pub const [<BLOOMWIRE_HASH_ $name:upper>]: u32 = $code;)* }
    };
}

bloomwire::each_hash!(constants);

/// Keys are taken as they are spelled.
pub const BLOOMWIRE_UNICODE_NONE: u32 = 0;
/// Composed and decomposed spellings are one key.
pub const BLOOMWIRE_UNICODE_NFC: u32 = 1;
/// So are all letter cases and compatibility forms: NFKC with full case folding.
pub const BLOOMWIRE_UNICODE_CASELESS: u32 = 2;

/// A line of text spells a key as its own bytes.
pub const BLOOMWIRE_KEY_TYPE_TEXT: u32 = 0;
/// A line of text spells a key in hexadecimal.
pub const BLOOMWIRE_KEY_TYPE_HEX: u32 = 1;
/// A line of text spells a key as a decimal integer.
pub const BLOOMWIRE_KEY_TYPE_INT: u32 = 2;
/// A key is a domain name, as text or as in a DNS message. An insert also takes `||name^` for the
/// name with its subdomains, `*.name` for the subdomains alone, and `@@` before an exception.
pub const BLOOMWIRE_KEY_TYPE_DOMAIN: u32 = 3;
/// A key is an IP address, as text or as its 4 or 16 octets. An insert also takes a block such as
/// `192.0.2.0/24`, a range `first-last`, and `@@` before an exception.
pub const BLOOMWIRE_KEY_TYPE_IP: u32 = 4;

/// How keys are hashed. All but the secret is stored in the file. Start from
/// `BLOOMWIRE_OPTIONS_INIT`.
#[repr(C)]
pub struct bloomwire_options {
    /// The size of this struct.
    pub size: u32,
    /// A `BLOOMWIRE_HASH_` value.
    pub hash: u32,
    /// Not 0 to treat A to Z as a to z. Under this, `prefix` or `unicode`, an integer is an error.
    pub ignore_case: u32,
    /// The bytes to keep of each key, up to 65,535; 0 for all.
    pub prefix: u32,
    /// The length that every key must have, up to 65,535; 0 for any.
    pub key_length: u32,
    /// A `BLOOMWIRE_KEY_TYPE_` value: how text spells the keys.
    pub key_type: u32,
    /// The public seed.
    pub seed: u64,
    /// NULL, or `BLOOMWIRE_SECRET_BYTES` random bytes, which are copied. SipHash only.
    pub secret: *const u8,
    /// A `BLOOMWIRE_UNICODE_` value. The firmware archives then take only ASCII keys.
    pub unicode: u32,
    /// Not 0 to take keys as the bytes that they are. Otherwise text that spells an integer, a UUID
    /// or an IP address is the same key as that value.
    pub verbatim: u32,
}

/// A hash function with its seed, secret and key rules. It owns nothing, and may be copied.
#[repr(C, align(8))]
pub struct bloomwire_hasher {
    opaque: [u64; 8],
}

impl Resident for Hasher {
    type Handle = bloomwire_hasher;
    const TAG: usize = 0xb2;
}

/// The hasher that `options` describe. `default` is the hash function if they name none.
#[cfg_attr(target_os = "none", inline(always))]
pub(crate) unsafe fn from_options(
    options: *const bloomwire_options,
    default: HashFunction,
) -> Outcome<Hasher> {
    if options.is_null() {
        return Ok(Hasher::new(default));
    }
    // SAFETY: the caller's promise is passed on.
    let options = unsafe { sized(options) }?;
    // SAFETY: the same.
    let secret = unsafe { secret(options.secret) };
    let short = |value: u32| u16::try_from(value).map_err(|_| Failure::ARGUMENT);
    let function = if options.hash == BLOOMWIRE_HASH_DEFAULT {
        default
    } else {
        names::hash(options.hash)?
    };
    let hasher = Hasher::new(function)
        .with_seed(options.seed)
        .with_verbatim(options.verbatim != 0)
        .with_ignore_case(options.ignore_case != 0)
        .with_prefix(short(options.prefix)?)
        .with_key_length(short(options.key_length)?)
        .with_key_type(names::key_type(options.key_type)?);
    let hasher = match options.unicode {
        BLOOMWIRE_UNICODE_NONE => hasher,
        BLOOMWIRE_UNICODE_NFC => hasher.with_unicode(Unicode::Nfc),
        BLOOMWIRE_UNICODE_CASELESS => hasher.with_unicode(Unicode::Caseless),
        _ => return Err(Failure::ARGUMENT),
    };
    // Naming the one error spares firmware the conversion of them all.
    let Ok(hasher) = secret.map_or(Ok(hasher), |secret| hasher.with_secret(secret)) else {
        return Err(Error::SecretUnsupported.into());
    };
    Ok(hasher.check().map(|()| hasher)?)
}

/// Makes a hasher that stands alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_hasher_init(
    hasher: *mut bloomwire_hasher,
    options: *const bloomwire_options,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Hasher::put(hasher, || from_options(options, HashFunction::default())) })
}

/// Copies a filter's hasher.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_hasher_of(
    hasher: *mut bloomwire_hasher,
    filter: *const bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Hasher::put(hasher, || Ok(*Open::get(filter)?.filter().hasher())) })
}

/// `BLOOMWIRE_OK` if two hashers are equal, so that one's digests serve the other's filters. Else
/// an error that names the field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_hasher_compare(
    a: *const bloomwire_hasher,
    b: *const bloomwire_hasher,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(Hasher::get(a)?.check_same(Hasher::get(b)?)?) })
}

/// A key's digest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_hasher_digest(
    hasher: *const bloomwire_hasher,
    key: *const c_void,
    len: usize,
    out: *mut bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        output(out, || {
            Ok(Hasher::get(hasher)?.digest(bytes(key, len)?)?.into())
        })
    })
}

/// An integer key's digest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_hasher_digest_u64(
    hasher: *const bloomwire_hasher,
    key: u64,
    out: *mut bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { output(out, || Ok(Hasher::get(hasher)?.digest(key)?.into())) })
}

/// The digest of the key that `count` parts make when joined.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_hasher_digest_parts(
    hasher: *const bloomwire_hasher,
    parts: *const bloomwire_slice,
    count: usize,
    out: *mut bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        output(out, || {
            Ok(Hasher::get(hasher)?
                .digest_parts(slices(parts, count)?)?
                .into())
        })
    })
}

/// The digest of a key of `count` parts, such as a row's values in several columns. Each part is a
/// key to the key rules, so an integer may be its decimal text. There is at least one part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_hasher_digest_tuple(
    hasher: *const bloomwire_hasher,
    parts: *const bloomwire_slice,
    count: usize,
    out: *mut bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        output(out, || {
            let (hasher, mut parts) = (Hasher::get(hasher)?, slices(parts, count)?.iter());
            let mut digest = hasher.digest(parts.next().ok_or(Failure::ARGUMENT)?)?;
            for part in parts {
                digest = hasher.join(digest, hasher.digest(part)?);
            }
            Ok(digest.into())
        })
    })
}

/// Adds one more part to each of `count` keys, which so are hashed a column at a time. `digests`
/// has the digests of their parts so far, and is updated. `next` has those of the new parts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_hasher_join(
    hasher: *const bloomwire_hasher,
    digests: *mut bloomwire_digest,
    next: *const bloomwire_digest,
    count: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules. Each digest is copied out, so the two arrays may be one.
    run(|| unsafe {
        let hasher = Hasher::get(hasher)?;
        for index in 0..count {
            let (place, next) = (digests.wrapping_add(index), next.wrapping_add(index));
            let (earlier, last) = (*input(place)?, *input(next)?);
            output(place, || {
                Ok(hasher.join(earlier.into(), last.into()).into())
            })?;
        }
        Ok(())
    })
}

/// Each key's digest. `out` has room for `keys->count`; after an error its contents mean nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_hasher_digest_batch(
    hasher: *const bloomwire_hasher,
    keys: *const bloomwire_keys,
    out: *mut bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let (hasher, keys) = (Hasher::get(hasher)?, input(keys)?);
        let digests = filled(out.cast::<Digest>(), keys.count, Digest::default())?;
        with_keys!(keys, |keys| Ok(hasher.digest_batch(keys, digests)?))
    })
}
