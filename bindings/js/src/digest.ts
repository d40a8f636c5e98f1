// Keys that are hashed already.

import { c } from "./abi.js";
import { check } from "./error.js";
import { Arena } from "./memory.js";

/** A key's hash, from `Filter.digest`. Filters with another hasher or secret refuse it. */
export class Digest {
  readonly #value: bigint;
  /** The `bloomwire_hasher` that made it. */
  readonly #hashing: Uint8Array;

  /** @internal */
  constructor(value: bigint, hashing: Uint8Array) {
    this.#value = value;
    this.#hashing = hashing;
  }

  /** @internal The hash, if `hashing` gives the same. */
  valueFor(hashing: Uint8Array): bigint {
    const own = this.#hashing;
    if (own !== hashing && own.some((byte, i) => byte !== hashing[i])) {
      Arena.run((arena) => check(c.bloomwire_hasher_compare(arena.copy(hashing), arena.copy(own))));
    }
    return this.#value;
  }
}
