import { c, textAt, type Status } from "./abi.js";

/** The `BLOOMWIRE_ERROR_` names, from status -1 downwards. */
const CODES = [
  "INVALID_ARGUMENT",
  "INVALID_HANDLE",
  "READ_ONLY",
  "INVALID_RATE",
  "RATE_UNREACHABLE",
  "TOO_LARGE",
  "INVALID_GEOMETRY",
  "INVALID_SIZING",
  "OUT_OF_MEMORY",
  "BUFFER_TOO_SMALL",
  "FULL",
  "KEY_LENGTH",
  "INVALID_BATCH",
  "UNSUPPORTED",
  "NOT_A_FILTER",
  "UNKNOWN_VERSION",
  "UNKNOWN_KIND",
  "UNKNOWN_HASH",
  "UNKNOWN_FLAGS",
  "UNKNOWN_KEY_TYPE",
  "TRUNCATED",
  "HEADER_CHECKSUM",
  "PAYLOAD_CHECKSUM",
  "MALFORMED",
  "SECRET_REQUIRED",
  "WRONG_SECRET",
  "SECRET_UNSUPPORTED",
  "METADATA_TOO_LONG",
  "IO",
  "MISMATCH_KIND",
  "MISMATCH_SIZE",
  "MISMATCH_HASHES",
  "MISMATCH_HASH",
  "MISMATCH_SEED",
  "MISMATCH_SECRET",
  "MISMATCH_KEY_RULES",
] as const;

/** Why the library refused. Later releases may add codes. */
export type ErrorCode = (typeof CODES)[number];

/** A refusal by the library. An argument of the wrong type or range is a `TypeError` or `RangeError`. */
export class BloomwireError extends Error {
  override readonly name = "BloomwireError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string = textAt(c.bloomwire_strerror(-1 - CODES.indexOf(code)))) {
    super(message);
    this.code = code;
  }
}

/** Throws for an error, and otherwise tells whether the answer is 1. */
export function check(status: Status): boolean {
  if (status < 0) throw new BloomwireError(CODES[-1 - status] ?? "UNSUPPORTED", textAt(c.bloomwire_strerror(status)));
  return status === 1;
}
