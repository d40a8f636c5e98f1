// Static filters.

import { c, type Pointer, type Status } from "./abi.js";
import { float, isBytes, options } from "./arguments.js";
import { BloomwireError, check } from "./error.js";
import { HASHER_OPTIONS, keysOf, writeHasher, type HasherOptions } from "./hasher.js";
import { admit, checkBatch, writeBatch, type Key, type Keys } from "./keys.js";
import { Arena, sizeOf } from "./memory.js";
import type { KeyType } from "./names.js";

const BUILDER_BYTES = sizeOf("builder");
const PIECE_KEYS = 1 << 14;

/** A hasher's options, and the list that makes a static filter exact. */
export interface BuildOptions extends HasherOptions {
  /** Keys that must test absent. */
  readonly exclude?: Keys;
}

/** A list in pieces, so that it may be longer than memory. A generator may reuse one buffer for its keys. */
function* pieces(keys: Keys): Generator<Key[]> {
  checkBatch(keys);
  let piece: Key[] = [];
  for (const key of keys) {
    if (piece.push(isBytes(key) ? new Uint8Array(key) : key) < PIECE_KEYS) continue;
    yield piece;
    piece = [];
  }
  yield piece;
}

function exclude(builder: Pointer, keys: Key[], keyType: KeyType): void {
  try {
    Arena.run((arena) => admit(writeBatch(arena, keys, keyType), (batch) => c.bloomwire_builder_exclude_batch(builder, batch)));
  } catch (error) {
    if (!(error instanceof BloomwireError && error.code === "CONFLICT")) throw error;
    const [key] = keys;
    if (keys.length === 1) throw new BloomwireError("CONFLICT", `${error.message}: ${typeof key === "string" ? JSON.stringify(key) : key}`);
    // A batch that fails adds nothing, so its keys can be tried again one at a time.
    for (const key of keys) exclude(builder, [key], keyType);
    throw error;
  }
}

/** @internal Builds the filter into the handle `filter`. */
export function build(filter: Pointer, arena: Arena, keys: Keys, rate: number, given: BuildOptions): Status {
  const { exclude: excluded = [], ...hasher } = options("a static filter", given, [...HASHER_OPTIONS, "exclude"]);
  const [builder, keyType] = [arena.zeroed(BUILDER_BYTES), keysOf(hasher)];
  try {
    check(c.bloomwire_builder_create(builder, float("rate", rate), writeHasher(arena, hasher)));
    for (const piece of pieces(keys)) {
      Arena.run((arena) => admit(writeBatch(arena, piece, keyType), (batch) => c.bloomwire_builder_insert_batch(builder, batch)));
    }
    for (const piece of pieces(excluded)) exclude(builder, piece, keyType);
    return c.bloomwire_builder_build(builder, filter);
  } finally {
    c.bloomwire_builder_free(builder);
  }
}
