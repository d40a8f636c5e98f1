import { c, Names, textAt, type Status } from "./abi.js";
import type { ErrorCode } from "./codes.js";

const CODES = new Names<ErrorCode>(c.bloomwire_status_name, -1, -1);

/** A refusal by the library. An argument of the wrong type or range is a `TypeError` or `RangeError`. */
export class BloomwireError extends Error {
  override readonly name = "BloomwireError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string = textAt(c.bloomwire_strerror(CODES.code("code", code)))) {
    super(message);
    this.code = code;
  }
}

/** Throws for an error, and otherwise tells whether the answer is 1. */
export function check(status: Status): boolean {
  if (status < 0) throw new BloomwireError(CODES.name(status), textAt(c.bloomwire_strerror(status)));
  return status === 1;
}
