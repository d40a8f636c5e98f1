package bloomwire;

import static java.lang.foreign.ValueLayout.ADDRESS;

/** A refusal by the library, such as of a damaged file or a wrong secret. */
public final class BloomwireException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The C header's {@code BLOOMWIRE_ERROR_} names, from -1 downwards. Releases may add more. */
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
    MISMATCH_KEY_RULES;

    int status() {
      return -1 - ordinal();
    }
  }

  private final Code code;

  BloomwireException(Code code) {
    super(Abi.text(Abi.call(ADDRESS, "strerror", code.status())));
    this.code = code;
  }

  public Code code() {
    return code;
  }
}
