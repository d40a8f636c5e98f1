package bloomwire;

import java.util.Arrays;

/** A refusal by the library, such as of a damaged file or a wrong secret. */
public final class BloomwireException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The C header's {@code BLOOMWIRE_ERROR_} names. Releases may add more. */
  public enum Code {
    // `cargo xtask names` writes these from bloomwire.h.
    /** "invalid argument". A pointer is NULL or misaligned, a number is out of range, or a struct's `size` is wrong. */
    INVALID_ARGUMENT(-1),
    /** "the handle is not open". It is NULL or zeroed: its constructor failed, or it was freed. */
    INVALID_HANDLE(-2),
    /** "the filter is read-only". It is a view, a mapped file or external. */
    READ_ONLY(-3),
    /** "the rate p must be above 0 and below 1". */
    INVALID_RATE(-4),
    /** "the rate p is too low to reach with this many keys". A 64-bit digest, or the filter at hand, cannot give it. */
    RATE_UNREACHABLE(-5),
    /** "the filter would be too large". The limits are the format's, and this machine's address space. */
    TOO_LARGE(-6),
    /** "the size, hash count or generation count does not suit the kind". */
    INVALID_GEOMETRY(-7),
    /** "give two of keys, rate and size (an elastic filter takes a rate, and a scalable one keys and rate)". */
    INVALID_SIZING(-8),
    /** "out of memory". */
    OUT_OF_MEMORY(-9),
    /** "the memory given is too small for the filter". */
    BUFFER_TOO_SMALL(-10),
    /** "the filter is full (an elastic filter needs no size: it grows until its max keys, or the end of its buffer)". The key was not inserted, and no other was lost. */
    FULL(-11),
    /** "the key's length is not the one that the filter was built for". */
    KEY_LENGTH(-12),
    /** "the batch's width, offsets or results do not fit its keys". */
    INVALID_BATCH(-13),
    /** "this kind of filter does not offer the operation". External filters and some builds also lack a few. */
    UNSUPPORTED(-14),
    /** "not a Bloomwire filter". */
    NOT_A_FILTER(-15),
    /** "unknown format version". */
    UNKNOWN_VERSION(-16),
    /** "unknown filter kind". */
    UNKNOWN_KIND(-17),
    /** "unknown hash function". */
    UNKNOWN_HASH(-18),
    /** "unknown flags". */
    UNKNOWN_FLAGS(-19),
    /** "unknown key type". */
    UNKNOWN_KEY_TYPE(-20),
    /** "the filter is truncated". */
    TRUNCATED(-21),
    /** "the filter is damaged: its header checksum is wrong". */
    HEADER_CHECKSUM(-22),
    /** "the filter is damaged: its payload checksum is wrong". */
    PAYLOAD_CHECKSUM(-23),
    /** "the filter is malformed: its fields contradict each other". */
    MALFORMED(-24),
    /** "the filter was built with a secret, and none was given". */
    SECRET_REQUIRED(-25),
    /** "the filter was not built with this secret". */
    WRONG_SECRET(-26),
    /** "only siphash13 takes a secret". */
    SECRET_UNSUPPORTED(-27),
    /** "metadata is limited to 65,535 bytes". */
    METADATA_TOO_LONG(-28),
    /** "a read or write failed". Rust's error has the system's number, or 0. In C, see `errno`, or `GetLastError()` on Windows. */
    IO(-29),
    /** "the filter is of another kind". */
    MISMATCH_KIND(-30),
    /** "the filters differ in size". */
    MISMATCH_SIZE(-31),
    /** "the filters differ in hash count (k)". */
    MISMATCH_HASHES(-32),
    /** "the filter has another hash function". */
    MISMATCH_HASH(-33),
    /** "the filters differ in seed". */
    MISMATCH_SEED(-34),
    /** "the filters differ in secret". */
    MISMATCH_SECRET(-35),
    /** "the filters differ in key rules (verbatim, case, prefix, key length or key type)". */
    MISMATCH_KEY_RULES(-36),
    /** "mix64 takes keys of 8 bytes, and no other key rule". */
    KEY_RULES_UNSUPPORTED(-37),
    /** "a filter that folds case, normalises text or keeps a prefix cannot take integers". The same goes for a UUID or an address. Give its text, or make the filter verbatim. */
    INTEGER_AS_TEXT(-38),
    /** "the key is not UTF-8, or has a character that Unicode has not assigned". */
    INVALID_TEXT(-39),
    /** "this build has no Unicode tables, so this filter takes only ASCII keys". */
    NO_UNICODE(-40),
    /** "the filter's clock has not been started". */
    NO_CLOCK(-41),
    /** "a clock is started once, with a duration above 0, and its unit is stated once". */
    INVALID_CLOCK(-42),
    /** "the filter holds as many copies of this key as fit". The key still tests present. */
    TOO_MANY_COPIES(-43),
    /** "a static filter is built from all its keys at once: build a new one from the whole list". */
    IMMUTABLE(-44),
    /** "a key is both a member and on the list of keys that must test absent". */
    CONFLICT(-45),
    /** "not a Bloomwire patch". */
    NOT_A_PATCH(-46),
    /** "the patch is damaged or cut short". */
    DAMAGED_PATCH(-47),
    /** "the patch was made for another file". */
    WRONG_BASE(-48),
    /** "the file is already the one that the patch makes". */
    ALREADY_APPLIED(-49),
    /** "the spare slot is being read or written". */
    SLOT_BUSY(-50),
    /** "the flash's range, sector size or write size does not suit two slots". */
    INVALID_FLASH(-51),
    /** "the filter holds integers, and these 8 bytes may be a number's text". Give it as an integer. */
    AMBIGUOUS_KEY(-52),
    /** "the time is behind the filter's by more than its duration". The filter is unchanged. For a tick that wraps, use `advance_tick`. */
    CLOCK_BEHIND(-53),
    /** "the filter holds too many keys to tell new ones from repeats". Keys before the one that failed stay inserted. */
    OVERFULL(-54),
    /** "the text does not spell a key of the filter's key type". */
    SPELLING(-55),
    /** "the file is open as a shared filter, whose users would not see a new file: stop them, or add to it". */
    IN_USE(-56),
    /** "the shared filter was in use when the machine stopped or the file was copied, so it may lack keys: rebuild it". */
    UNSAVED(-57),
    /** "the file is not signed". */
    UNSIGNED(-58),
    /** "the file was not signed with this key, or has changed since". */
    BAD_SIGNATURE(-59),
    /** "not a P-256 public key in PEM, as `openssl pkey -pubout` writes it". */
    INVALID_PUBLIC_KEY(-60),
    /** "the list's serial is not above the highest that was committed". */
    STALE_SERIAL(-61),
    /** "the piece's index or length does not suit the transfer or the flash's write size". */
    INVALID_PIECE(-62),
    /** "a numbered or signed file cannot be changed in place". */
    STAMPED(-63),
    /** "the key may spell a UUID, an address or a number that this code does not read". Only `bloomwire_inline.h` gives this, where it is built without them. */
    NO_SPELLINGS(-64),
    /** "this elastic filter keeps no counts, so a removal could lose another key: make it removable". A set cannot tell how many keys share a fingerprint, so a removal could lose another key. */
    NOT_REMOVABLE(-65),
    /** "too many keys have nearly the same digest, as crafted keys do: use siphash13 with a secret". The filter is unchanged. Keys do this only if they are chosen, or sorted, by their digests. */
    CROWDED(-66),
    /** "max keys is for an elastic filter, and must be at least 1 and at least the keys expected". */
    INVALID_CEILING(-67),
    /** "a temporary file or a piece of the build came back changed or incomplete". Nothing was built. Run the build again. */
    DAMAGED_WORK(-68),
    /** "a filter of domains or addresses tries several digests for one key, so give it the key itself". */
    NO_DIGEST(-69),
    /** "a filter of domains or addresses is static, blocked, classic or elastic, hashes with siphash13 or xxh3, changes only on the heap, and cannot be shared or intersected". It has no other key rule either. */
    BLOCKLIST_UNSUPPORTED(-70),
    /** "a filter's exceptions and metadata are limited to 65,535 bytes in all, and an exception for subdomains to 31 labels". */
    TOO_MANY_EXCEPTIONS(-71),
    /** "the filters have different exceptions: build one filter from both lists". */
    OTHER_EXCEPTIONS(-72),
    /** "only one name or address at a time can be excluded: to let more through, insert an exception, which starts with @@". */
    WIDE_EXCLUSION(-73),
    /** "the list has more label counts or prefix lengths than the filter that it amends, so the rate would not hold: build a new base". */
    MORE_LEVELS(-74);

    private final int status;

    Code(int status) {
      this.status = status;
    }
  }

  private final Code code;

  private BloomwireException(Code code, String message) {
    super(message);
    this.code = code;
  }

  static RuntimeException of(int status) {
    Code code = Arrays.stream(Code.values()).filter(known -> known.status == status).findAny().orElseThrow();
    return code == Code.INVALID_HANDLE
        ? new IllegalStateException("the filter is closed")
        : new BloomwireException(code, Native.statusText(status));
  }

  /** The library's own words for a refusal that this binding makes. */
  static RuntimeException of(Code code) {
    return of(code.status);
  }

  BloomwireException naming(String key) {
    return new BloomwireException(code, getMessage() + ": " + key);
  }

  public Code code() {
    return code;
  }
}
