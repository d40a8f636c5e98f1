package bloomwire;

import java.util.Arrays;

/** A refusal by the library, such as of a damaged file or a wrong secret. */
public final class BloomwireException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The C header's {@code BLOOMWIRE_ERROR_} names. Releases may add more. */
  public enum Code {
    // `cargo xtask names` writes these from bloomwire.h.
    /** A pointer is NULL or misaligned, a number is out of range, or a struct's `size` is wrong. */
    INVALID_ARGUMENT,
    /** The handle is NULL or zeroed: its constructor failed, or it was freed. */
    INVALID_HANDLE,
    /** The filter is a view, a mapped file or external, and cannot change. */
    READ_ONLY,
    /** The rate p is not between 0 and 1. */
    INVALID_RATE,
    /** The rate p is lower than a 64-bit digest, or the filter at hand, can give. */
    RATE_UNREACHABLE,
    /** The size is past the format's limits or this machine's address space. */
    TOO_LARGE,
    /** The cells, hashes or generations do not suit the kind. */
    INVALID_GEOMETRY,
    /** A sizing does not have exactly two of keys, rate and size. */
    INVALID_SIZING,
    /** The allocator refused. */
    OUT_OF_MEMORY,
    /** The memory given is too small. */
    BUFFER_TOO_SMALL,
    /** A scalable filter cannot add a layer, or a cuckoo filter has no room. The key was not inserted, and no other was lost. */
    FULL,
    /** The filter takes keys of one length, and this key has another. */
    KEY_LENGTH,
    /** A batch's width or offsets do not fit its bytes. */
    INVALID_BATCH,
    /** This kind of filter, an external filter or this build does not offer the operation. */
    UNSUPPORTED,
    /** The bytes do not start like a Bloomwire file. */
    NOT_A_FILTER,
    /** This release does not know the file's format version. */
    UNKNOWN_VERSION,
    /** This release does not know the kind. */
    UNKNOWN_KIND,
    /** This release does not know the hash function. */
    UNKNOWN_HASH,
    /** This release does not know one of the file's flags. */
    UNKNOWN_FLAGS,
    /** This release does not know the key type. */
    UNKNOWN_KEY_TYPE,
    /** The file is shorter than its header says. */
    TRUNCATED,
    /** The header does not match its CRC. */
    HEADER_CHECKSUM,
    /** What follows the header does not match its CRC. */
    PAYLOAD_CHECKSUM,
    /** The file's fields contradict each other. */
    MALFORMED,
    /** The filter was built with a secret, and none was given. */
    SECRET_REQUIRED,
    /** The filter was built with another secret, or with none. */
    WRONG_SECRET,
    /** Only SipHash takes a secret. */
    SECRET_UNSUPPORTED,
    /** Metadata is longer than 65,535 bytes. */
    METADATA_TOO_LONG,
    /** A read callback failed, or a file operation did; `errno` then has the cause. On Windows `GetLastError()` has it instead. */
    IO,
    /** Two filters differ in kind, or a file is not of the kind that its constructor names. */
    MISMATCH_KIND,
    /** Two filters differ in size. */
    MISMATCH_SIZE,
    /** Two filters differ in hash count, k. */
    MISMATCH_HASHES,
    /** Two filters differ in hash function, or a file has another than its constructor names. */
    MISMATCH_HASH,
    /** Two filters differ in seed. */
    MISMATCH_SEED,
    /** Two filters differ in secret. */
    MISMATCH_SECRET,
    /** Two filters differ in case, Unicode rule, prefix, key length or key type. */
    MISMATCH_KEY_RULES,
    /** mix64 was given a key length other than 8, or another key rule. */
    KEY_RULES_UNSUPPORTED,
    /** An integer was inserted under a case or Unicode rule, which would make many integers one key. */
    INTEGER_AS_TEXT,
    /** Under a Unicode rule, a key is not UTF-8 or has a character that is not assigned. */
    INVALID_TEXT,
    /** The filter has a Unicode rule, the key is not ASCII, and this build has no Unicode tables. */
    NO_UNICODE,
    /** The timed filter's clock has not been started. */
    NO_CLOCK,
    /** The duration is 0, or the clock has been started already. */
    INVALID_CLOCK,
    /** A cuckoo filter holds as many copies of the key as fit. The key still tests present. */
    TOO_MANY_COPIES,
    /** A static filter was asked to change, or to start empty. */
    IMMUTABLE,
    /** A key is both a member of an exact list and listed as one that must test absent. */
    CONFLICT,
    /** The bytes do not start like a Bloomwire patch. */
    NOT_A_PATCH,
    /** The patch does not match its CRC, is cut short, or has bytes after its end. */
    DAMAGED_PATCH,
    /** The patch was made for another file. */
    WRONG_BASE,
    /** The file is already the one that the patch makes. */
    ALREADY_APPLIED,
    /** The spare slot is being read or written. */
    SLOT_BUSY,
    /** The flash's range, sector size or write size does not suit two slots. */
    INVALID_FLASH;
  }

  private final Code code;

  private BloomwireException(Code code, String message) {
    super(message);
    this.code = code;
  }

  static RuntimeException of(int status) {
    String name = Native.statusName(status);
    Code code = Arrays.stream(Code.values()).filter(known -> known.name().equals(name)).findAny().orElse(Code.UNSUPPORTED);
    return code == Code.INVALID_HANDLE
        ? new IllegalStateException("the filter is closed")
        : new BloomwireException(code, Native.statusText(status));
  }

  BloomwireException naming(String key) {
    return new BloomwireException(code, getMessage() + ": " + key);
  }

  public Code code() {
    return code;
  }
}
