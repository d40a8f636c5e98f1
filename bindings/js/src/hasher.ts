// How keys are hashed.

import { bytesAt, type Pointer, type Status } from "./abi.js";
import { bytes, choice, flag, nameOf, options, whole, wide } from "./arguments.js";
import { BloomwireError, check } from "./error.js";
import { Arena, sizeOf, type Struct } from "./memory.js";
import { HASH, KEY_TYPE, UNICODE, type HashFunction, type KeyType, type Unicode } from "./names.js";

const SECRET_BYTES = 16;

/** @internal The fields that start both `bloomwire_options` and `bloomwire_info`. */
export const RULES = {
  size: "u32",
  hash: "u32",
  ignoreCase: "u32",
  prefix: "u32",
  keyLength: "u32",
  keyType: "u32",
} as const;

const OPTIONS = { ...RULES, seed: "u64", secret: "u32", unicode: "u32", verbatim: "u32" } as const;

/** A filter's hash function, seed and key rules, all of which its file stores. */
export interface Hasher {
  /** `siphash13` by default; `xxh3` is for keys that you trust, and `mix64` for such integers. */
  readonly hash: HashFunction;
  /** The public seed, 0 by default. */
  readonly seed: bigint;
  readonly hasSecret: boolean;
  /** Treats A to Z as a to z. */
  readonly ignoreCase: boolean;
  /** Makes one key of all spellings: composed or not, and with `caseless` of any case too. */
  readonly unicode?: Unicode;
  /** The bytes to keep of each key, or 0 for all. */
  readonly prefix: number;
  /** The length in bytes that every key must have, or 0 for any. */
  readonly keyLength: number;
  /** How text spells a key. Under `domain` and `ip`, one entry can cover many keys. */
  readonly keyType: KeyType;
  /** Takes keys as the bytes that they are, so that 7 and "7" are two keys. */
  readonly verbatim: boolean;
}

/** Any of a {@link Hasher}'s fields, and the secret. */
export interface HasherOptions extends Partial<Omit<Hasher, "seed">> {
  readonly seed?: bigint | number;
  /** 16 random bytes, which are never saved. SipHash only. */
  readonly secret?: Uint8Array;
}

/** @internal */
export const HASHER_OPTIONS = ["hash", "seed", "secret", "hasSecret", "ignoreCase", "unicode", "prefix", "keyLength", "keyType", "verbatim"] as const;

/** @internal */
export function writeSecret(arena: Arena, secret: Uint8Array | undefined): Pointer {
  if (secret === undefined) return 0;
  const view = bytes("secret", secret);
  if (view.length !== SECRET_BYTES) throw new RangeError(`secret must be ${SECRET_BYTES} bytes, not ${view.length}`);
  return arena.copy(view);
}

/** @internal */
export function writeHasher(arena: Arena, hasher: HasherOptions): Pointer {
  const given = options("a hasher", hasher, HASHER_OPTIONS);
  const { hash = "siphash13", seed = 0n, ignoreCase = false, prefix = 0, keyLength = 0, keyType = "text", verbatim = false } = given;
  if (given.hasSecret && given.secret === undefined) throw new BloomwireError("SECRET_REQUIRED");
  return arena.struct(OPTIONS, {
    hash: choice("hash", hash, HASH),
    ignoreCase: flag("ignoreCase", ignoreCase),
    verbatim: flag("verbatim", verbatim),
    prefix: whole("prefix", prefix, 0, 65_535),
    keyLength: whole("keyLength", keyLength, 0, 65_535),
    keyType: choice("keyType", keyType, KEY_TYPE),
    seed: wide("seed", seed),
    unicode: given.unicode === undefined ? 0 : choice("unicode", given.unicode, UNICODE),
    secret: writeSecret(arena, given.secret),
  });
}

/** @internal */
export function readHasher(info: Struct<typeof RULES> & { seed: bigint; hasSecret: number; unicode: number; verbatim: number }): Hasher {
  return Object.freeze({
    hash: nameOf(info.hash, HASH),
    seed: info.seed,
    hasSecret: info.hasSecret !== 0,
    ignoreCase: info.ignoreCase !== 0,
    prefix: info.prefix,
    keyLength: info.keyLength,
    keyType: nameOf(info.keyType, KEY_TYPE),
    verbatim: info.verbatim !== 0,
    ...(info.unicode !== 0 && { unicode: nameOf(info.unicode, UNICODE) }),
  });
}

/** @internal What it takes to turn JavaScript's values into a filter's keys. */
export interface Rules {
  /** What the keys are, to a string: only a verbatim hasher cannot read its keys from text. */
  readonly keyType: KeyType;
  /** Whether integers are refused, since their text would be another key. */
  readonly isForText: boolean;
  /** The `bloomwire_hasher`. */
  readonly hashing: Uint8Array;
}

const HASHER_BYTES = sizeOf("hasher");

/** @internal `fill` makes the `bloomwire_hasher`. */
export function rulesOf(given: HasherOptions, fill: (hasher: Pointer, arena: Arena) => Status): Rules {
  const hashing = Arena.run((arena) => {
    const hasher = arena.zeroed(HASHER_BYTES);
    check(fill(hasher, arena));
    return bytesAt(hasher, HASHER_BYTES).slice();
  });
  const verbatim = given.verbatim || given.hash === "mix64";
  const isForText = !verbatim && Boolean(given.ignoreCase || given.prefix || given.unicode);
  return { keyType: verbatim ? (given.keyType ?? "text") : "text", isForText, hashing };
}
