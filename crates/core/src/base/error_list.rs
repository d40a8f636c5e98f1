//! The one list of errors. Rust's `Error`, C's constants and every message are made from it.
//!
//! The macro calls `$then!` with a line for each error: its code, its name in C, its message, and
//! its variant in Rust. Those with no variant are C's alone, or are a `Field` of `Mismatch`.

#[doc(hidden)]
#[macro_export]
macro_rules! each_error {
    ($then:ident) => { $then! {
        /// A pointer is NULL or misaligned, a number is out of range, or a struct's `size` is wrong.
        1 INVALID_ARGUMENT "invalid argument",
        /// It is NULL or zeroed: its constructor failed, or it was freed.
        2 INVALID_HANDLE "the handle is not open",
        /// It is a view, a mapped file or external.
        3 READ_ONLY "the filter is read-only" ReadOnly,
        4 INVALID_RATE "the rate p must be above 0 and below 1" InvalidRate,
        /// A 64-bit digest, or the filter at hand, cannot give it.
        5 RATE_UNREACHABLE "the rate p is too low to reach with this many keys" RateUnreachable,
        /// The limits are the format's, and this machine's address space.
        6 TOO_LARGE "the filter would be too large" TooLarge,
        7 INVALID_GEOMETRY "the size, hash count or generation count does not suit the kind" InvalidGeometry,
        8 INVALID_SIZING "give two of keys, rate and size (an elastic filter takes a rate, and a scalable one keys and rate)" InvalidSizing,
        9 OUT_OF_MEMORY "out of memory" OutOfMemory,
        10 BUFFER_TOO_SMALL "the memory given is too small for the filter" BufferTooSmall,
        /// The key was not inserted, and no other was lost.
        11 FULL "the filter is full (an elastic filter needs no size: it grows until its max keys, or the end of its buffer)" Full,
        12 KEY_LENGTH "the key's length is not the one that the filter was built for" KeyLength,
        13 INVALID_BATCH "the batch's width, offsets or results do not fit its keys" InvalidBatch,
        /// External filters and some builds also lack a few.
        14 UNSUPPORTED "this kind of filter does not offer the operation" Unsupported,
        15 NOT_A_FILTER "not a Bloomwire filter" NotAFilter,
        16 UNKNOWN_VERSION "unknown format version" UnknownVersion(u8),
        17 UNKNOWN_KIND "unknown filter kind" UnknownKind(u8),
        18 UNKNOWN_HASH "unknown hash function" UnknownHash(u8),
        19 UNKNOWN_FLAGS "unknown flags" UnknownFlags(u8),
        20 UNKNOWN_KEY_TYPE "unknown key type" UnknownKeyType(u8),
        21 TRUNCATED "the filter is truncated" Truncated,
        22 HEADER_CHECKSUM "the filter is damaged: its header checksum is wrong" HeaderChecksum,
        23 PAYLOAD_CHECKSUM "the filter is damaged: its payload checksum is wrong" PayloadChecksum,
        24 MALFORMED "the filter is malformed: its fields contradict each other" Malformed,
        25 SECRET_REQUIRED "the filter was built with a secret, and none was given" SecretRequired,
        26 WRONG_SECRET "the filter was not built with this secret" WrongSecret,
        27 SECRET_UNSUPPORTED "only siphash13 takes a secret" SecretUnsupported,
        28 METADATA_TOO_LONG "metadata is limited to 65,535 bytes" MetadataTooLong,
        /// Rust's error has the system's number, or 0. In C, see `errno`, or `GetLastError()` on Windows.
        29 IO "a read or write failed" Io(i32),
        30 MISMATCH_KIND "the filter is of another kind" WrongKind { expected, found: Kind },
        31 MISMATCH_SIZE "the filters differ in size",
        32 MISMATCH_HASHES "the filters differ in hash count (k)",
        33 MISMATCH_HASH "the filter has another hash function" WrongHash { expected, found: HashFunction },
        34 MISMATCH_SEED "the filters differ in seed",
        35 MISMATCH_SECRET "the filters differ in secret",
        36 MISMATCH_KEY_RULES "the filters differ in key rules (verbatim, case, prefix, key length or key type)",
        37 KEY_RULES_UNSUPPORTED "mix64 takes keys of 8 bytes, and no other key rule" KeyRulesUnsupported,
        /// The same goes for a UUID or an address. Give its text, or make the filter verbatim.
        38 INTEGER_AS_TEXT "a filter that folds case, normalises text or keeps a prefix cannot take integers" IntegerAsText,
        39 INVALID_TEXT "the key is not UTF-8, or has a character that Unicode has not assigned" InvalidText,
        40 NO_UNICODE "this build has no Unicode tables, so this filter takes only ASCII keys" NoUnicode,
        41 NO_CLOCK "the filter's clock has not been started" NoClock,
        42 INVALID_CLOCK "a clock is started once, with a duration above 0, and its unit is stated once" InvalidClock,
        /// The key still tests present.
        43 TOO_MANY_COPIES "the filter holds as many copies of this key as fit" TooManyCopies,
        44 IMMUTABLE "a static filter is built from all its keys at once: build a new one from the whole list" Immutable,
        45 CONFLICT "a key is both a member and on the list of keys that must test absent" Conflict,
        46 NOT_A_PATCH "not a Bloomwire patch" NotAPatch,
        47 DAMAGED_PATCH "the patch is damaged or cut short" DamagedPatch,
        48 WRONG_BASE "the patch was made for another file" WrongBase,
        49 ALREADY_APPLIED "the file is already the one that the patch makes" AlreadyApplied,
        50 SLOT_BUSY "the spare slot is being read or written" SlotBusy,
        51 INVALID_FLASH "the flash's range, sector size or write size does not suit two slots" InvalidFlash,
        /// Give it as an integer.
        52 AMBIGUOUS_KEY "the filter holds integers, and these 8 bytes may be a number's text" AmbiguousKey,
        /// The filter is unchanged. For a tick that wraps, use `advance_tick`.
        53 CLOCK_BEHIND "the time is behind the filter's by more than its duration" ClockBehind,
        /// Keys before the one that failed stay inserted.
        54 OVERFULL "the filter holds too many keys to tell new ones from repeats" Overfull,
        55 SPELLING "the text does not spell a key of the filter's key type" Spelling(KeyType),
        56 IN_USE "the file is open as a shared filter, whose users would not see a new file: stop them, or add to it" InUse,
        57 UNSAVED "the shared filter was in use when the machine stopped or the file was copied, so it may lack keys: rebuild it" Unsaved,
        58 UNSIGNED "the file is not signed" Unsigned,
        59 BAD_SIGNATURE "the file was not signed with this key, or has changed since" BadSignature,
        60 INVALID_PUBLIC_KEY "not a P-256 public key in PEM, as `openssl pkey -pubout` writes it" InvalidPublicKey,
        61 STALE_SERIAL "the list's serial is not above the highest that was committed" StaleSerial,
        62 INVALID_PIECE "the piece's index or length does not suit the transfer or the flash's write size" InvalidPiece,
        63 STAMPED "a numbered or signed file cannot be changed in place" Stamped,
        /// Only `bloomwire_inline.h` gives this, where it is built without them.
        64 NO_SPELLINGS "the key may spell a UUID, an address or a number that this code does not read",
        /// A set cannot tell how many keys share a fingerprint, so a removal could lose another key.
        65 NOT_REMOVABLE "this elastic filter keeps no counts, so a removal could lose another key: make it removable" NotRemovable,
        /// The filter is unchanged. Keys do this only if they are chosen, or sorted, by their digests.
        66 CROWDED "too many keys have nearly the same digest, as crafted keys do: use siphash13 with a secret" Crowded,
        67 INVALID_CEILING "max keys is for an elastic filter, and must be at least 1 and at least the keys expected" InvalidCeiling,
        /// Nothing was built. Run the build again.
        68 DAMAGED_WORK "a temporary file or a piece of the build came back changed or incomplete" DamagedWork,
        69 NO_DIGEST "a filter of domains or addresses tries several digests for one key, so give it the key itself" NoDigest,
        /// It has no other key rule either.
        70 BLOCKLIST_UNSUPPORTED "a filter of domains or addresses is static, blocked, classic or elastic, hashes with siphash13 or xxh3, changes only on the heap, and cannot be shared or intersected" BlocklistUnsupported,
        71 TOO_MANY_EXCEPTIONS "a filter's exceptions and metadata are limited to 65,535 bytes in all, and an exception for subdomains to 31 labels" TooManyExceptions,
        72 OTHER_EXCEPTIONS "the filters have different exceptions: build one filter from both lists" OtherExceptions,
        73 WIDE_EXCLUSION "only one name or address at a time can be excluded: to let more through, insert an exception, which starts with @@" WideExclusion,
        74 MORE_LEVELS "the list has more label counts or prefix lengths than the filter that it amends, so the rate would not hold: build a new base" MoreLevels,
    } };
}
