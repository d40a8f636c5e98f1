package bloomwire;

import java.util.Arrays;

/** A refusal by the library, such as of a damaged file or a wrong secret. */
public final class BloomwireException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The C header's {@code BLOOMWIRE_ERROR_} names. Releases may add more. */
  public enum Code {
    INVALID_ARGUMENT,
    INVALID_HANDLE,
    READ_ONLY,
    INVALID_RATE,
    RATE_UNREACHABLE,
    TOO_LARGE,
    INVALID_GEOMETRY,
    INVALID_SIZING,
    OUT_OF_MEMORY,
    BUFFER_TOO_SMALL,
    FULL,
    KEY_LENGTH,
    INVALID_BATCH,
    UNSUPPORTED,
    NOT_A_FILTER,
    UNKNOWN_VERSION,
    UNKNOWN_KIND,
    UNKNOWN_HASH,
    UNKNOWN_FLAGS,
    UNKNOWN_KEY_TYPE,
    TRUNCATED,
    HEADER_CHECKSUM,
    PAYLOAD_CHECKSUM,
    MALFORMED,
    SECRET_REQUIRED,
    WRONG_SECRET,
    SECRET_UNSUPPORTED,
    METADATA_TOO_LONG,
    IO,
    MISMATCH_KIND,
    MISMATCH_SIZE,
    MISMATCH_HASHES,
    MISMATCH_HASH,
    MISMATCH_SEED,
    MISMATCH_SECRET,
    MISMATCH_KEY_RULES,
    KEY_RULES_UNSUPPORTED,
    INTEGER_AS_TEXT,
    INVALID_TEXT,
    NO_UNICODE,
    NO_CLOCK,
    INVALID_CLOCK,
    TOO_MANY_COPIES,
    IMMUTABLE,
    CONFLICT,
    NOT_A_PATCH,
    DAMAGED_PATCH,
    WRONG_BASE,
    ALREADY_APPLIED,
    SLOT_BUSY,
    INVALID_FLASH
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
