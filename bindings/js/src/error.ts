import { c, textAt, type Status } from "./abi.js";
import { choice, nameOf } from "./arguments.js";
import { ERROR, type ErrorCode } from "./names.js";

/** A refusal by the library. An argument of the wrong type or range is a `TypeError` or `RangeError`. */
export class BloomwireError extends Error {
  override readonly name = "BloomwireError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string = textAt(c.bloomwire_strerror(choice("code", code, ERROR)))) {
    super(message);
    this.code = code;
  }
}

/** Throws for an error, and otherwise tells whether the answer is 1. */
export function check(status: Status): boolean {
  if (status < 0) throw new BloomwireError(nameOf(status, ERROR));
  return status === 1;
}
