package bloomwire;

/** A refusal by the library, such as of a damaged file or a wrong secret. */
public final class BloomwireException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The C header's {@code BLOOMWIRE_ERROR_} names. Releases may add more. */
  public enum Code {
    // `cargo xtask names` writes these from bloomwire.h.
    /** "invalid argument". A pointer is NULL or misaligned, a number is out of range, or a struct's `size` is wrong. */
    INVALID_ARGUMENT,
    /** "the handle is not open". It is NULL or zeroed: its constructor failed, or it was freed. */
    INVALID_HANDLE,
    /** "the filter is read-only". It is a view, a mapped file or external. */
    READ_ONLY,
    /** "the rate p must be above 0 and below 1". */
    INVALID_RATE,
    /** "the rate p is too low to reach with this many keys". A 64-bit digest, or the filter at hand, cannot give it. */
    RATE_UNREACHABLE,
    /** "the filter would be too large". The limits are the format's, and this machine's address space. */
    TOO_LARGE,
    /** "the size, hash count or generation count does not suit the kind". */
    INVALID_GEOMETRY,
    /** "give two of keys, rate and size (a scalable filter takes keys and rate)". */
    INVALID_SIZING,
    /** "out of memory". */
    OUT_OF_MEMORY,
    /** "the memory given is too small for the filter". */
    BUFFER_TOO_SMALL,
    /** "the filter is full". The key was not inserted, and no other was lost. */
    FULL,
    /** "the key's length is not the one that the filter was built for". */
    KEY_LENGTH,
    /** "the batch's width, offsets or results do not fit its keys". */
    INVALID_BATCH,
    /** "this kind of filter does not offer the operation". External filters and some builds also lack a few. */
    UNSUPPORTED,
    /** "not a Bloomwire filter". */
    NOT_A_FILTER,
    /** "unknown format version". */
    UNKNOWN_VERSION,
    /** "unknown filter kind". */
    UNKNOWN_KIND,
    /** "unknown hash function". */
    UNKNOWN_HASH,
    /** "unknown flags". */
    UNKNOWN_FLAGS,
    /** "unknown key type". */
    UNKNOWN_KEY_TYPE,
    /** "the filter is truncated". */
    TRUNCATED,
    /** "the filter is damaged: its header checksum is wrong". */
    HEADER_CHECKSUM,
    /** "the filter is damaged: its payload checksum is wrong". */
    PAYLOAD_CHECKSUM,
    /** "the filter is malformed: its fields contradict each other". */
    MALFORMED,
    /** "the filter was built with a secret, and none was given". */
    SECRET_REQUIRED,
    /** "the filter was not built with this secret". */
    WRONG_SECRET,
    /** "only siphash13 takes a secret". */
    SECRET_UNSUPPORTED,
    /** "metadata is limited to 65,535 bytes". */
    METADATA_TOO_LONG,
    /** "a read or write failed". Rust's error has the system's number, or 0. In C, see `errno`, or `GetLastError()` on Windows. */
    IO,
    /** "the filter is of another kind". */
    MISMATCH_KIND,
    /** "the filters differ in size". */
    MISMATCH_SIZE,
    /** "the filters differ in hash count (k)". */
    MISMATCH_HASHES,
    /** "the filter has another hash function". */
    MISMATCH_HASH,
    /** "the filters differ in seed". */
    MISMATCH_SEED,
    /** "the filters differ in secret". */
    MISMATCH_SECRET,
    /** "the filters differ in key rules (verbatim, case, prefix, key length or key type)". */
    MISMATCH_KEY_RULES,
    /** "mix64 takes keys of 8 bytes, and no other key rule". */
    KEY_RULES_UNSUPPORTED,
    /** "a filter that folds case, normalises text or keeps a prefix cannot take integers". The same goes for a UUID or an address. Give its text, or make the filter verbatim. */
    INTEGER_AS_TEXT,
    /** "the key is not UTF-8, or has a character that Unicode has not assigned". */
    INVALID_TEXT,
    /** "this build has no Unicode tables, so this filter takes only ASCII keys". */
    NO_UNICODE,
    /** "the filter's clock has not been started". */
    NO_CLOCK,
    /** "a clock is started once, with a duration above 0, and its unit is stated once". */
    INVALID_CLOCK,
    /** "the filter holds as many copies of this key as fit". The key still tests present. */
    TOO_MANY_COPIES,
    /** "a static filter is built from all its keys at once: build a new one from the whole list". */
    IMMUTABLE,
    /** "a key is both a member and on the list of keys that must test absent". */
    CONFLICT,
    /** "not a Bloomwire patch". */
    NOT_A_PATCH,
    /** "the patch is damaged or cut short". */
    DAMAGED_PATCH,
    /** "the patch was made for another file". */
    WRONG_BASE,
    /** "the file is already the one that the patch makes". */
    ALREADY_APPLIED,
    /** "the spare slot is being read or written". */
    SLOT_BUSY,
    /** "the flash's range, sector size or write size does not suit two slots". */
    INVALID_FLASH,
    /** "the filter holds integers, and these 8 bytes may be a number's text". Give it as an integer. */
    AMBIGUOUS_KEY,
    /** "the time is behind the filter's by more than its duration". The filter is unchanged. For a tick that wraps, use `advance_tick`. */
    CLOCK_BEHIND,
    /** "the filter holds too many keys to tell new ones from repeats". Keys before the one that failed stay inserted. */
    OVERFULL,
    /** "the text does not spell a key of the filter's key type". */
    SPELLING,
    /** "the file is open as a shared filter, whose users would not see a new file: stop them, or add to it". */
    IN_USE,
    /** "the shared filter was in use when the machine stopped or the file was copied, so it may lack keys: rebuild it". */
    UNSAVED,
    /** "the file is not signed". */
    UNSIGNED,
    /** "the file was not signed with this key, or has changed since". */
    BAD_SIGNATURE,
    /** "not a P-256 public key in PEM, as `openssl pkey -pubout` writes it". */
    INVALID_PUBLIC_KEY,
    /** "the list's serial is not above the highest that was committed". */
    STALE_SERIAL,
    /** "the piece's index or length does not suit the transfer or the flash's write size". */
    INVALID_PIECE,
    /** "a numbered or signed file cannot be changed in place". */
    STAMPED;
  }

  private final Code code;

  private BloomwireException(Code code, String message) {
    super(message);
    this.code = code;
  }

  static RuntimeException of(int status) {
    Code code = Code.values()[-1 - status];
    return code == Code.INVALID_HANDLE
        ? new IllegalStateException("the filter is closed")
        : new BloomwireException(code, Native.statusText(status));
  }

  /** The library's own words for a refusal that this binding makes. */
  static RuntimeException of(Code code) {
    return of(-1 - code.ordinal());
  }

  BloomwireException naming(String key) {
    return new BloomwireException(code, getMessage() + ": " + key);
  }

  public Code code() {
    return code;
  }
}
