// Static filters.

import { c, type Pointer, type Status } from "./abi.js";
import { float, isBytes, options } from "./arguments.js";
import { BloomwireError, check } from "./error.js";
import { HASHER_OPTIONS, rulesOf, writeHasher, type HasherOptions, type Rules } from "./hasher.js";
import { admit, checkBatch, writeBatch, type Key, type Keys } from "./keys.js";
import { Arena, readStruct, sizeOf } from "./memory.js";
import { Tuple, type Value } from "./tuple.js";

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
  const kept = (value: Value): Value => (isBytes(value) ? new Uint8Array(value) : value);
  let piece: Key[] = [];
  for (const key of keys) {
    if (piece.push(key instanceof Tuple ? new Tuple(key.parts.map(kept)) : kept(key)) < PIECE_KEYS) continue;
    yield piece;
    piece = [];
  }
  yield piece;
}

function exclude(builder: Pointer, keys: Key[], rules: Rules): void {
  try {
    Arena.run((arena) => admit(writeBatch(arena, keys, rules), (batch) => c.bloomwire_builder_exclude_batch(builder, batch)));
  } catch (error) {
    if (!(error instanceof BloomwireError && error.code === "CONFLICT")) throw error;
    const [key] = keys;
    if (keys.length === 1) throw new BloomwireError("CONFLICT", `${error.message}: ${typeof key === "string" ? JSON.stringify(key) : key}`);
    // A batch that fails adds nothing, so its keys can be tried again one at a time.
    for (const key of keys) exclude(builder, [key], rules);
    throw error;
  }
}

/** @internal Builds both lists into the handle `filter`, with the builder that `create` makes. */
export function buildWith(filter: Pointer, create: (builder: Pointer) => Status, rules: Rules, keys: Keys, excluded: Keys): Status {
  return Arena.run((arena) => {
    const builder = arena.zeroed(BUILDER_BYTES);
    try {
      check(create(builder));
      for (const piece of pieces(keys)) {
        Arena.run((arena) => admit(writeBatch(arena, piece, rules), (batch) => c.bloomwire_builder_insert_batch(builder, batch)));
      }
      for (const piece of pieces(excluded)) exclude(builder, piece, rules);
      return c.bloomwire_builder_build(builder, filter);
    } finally {
      c.bloomwire_builder_free(builder);
    }
  });
}

/** @internal Builds a new base into the handle `filter`. */
export function build(filter: Pointer, arena: Arena, keys: Keys, rate: number, given: BuildOptions): Status {
  const { exclude: excluded = [], ...hasher } = options("a static filter", given, [...HASHER_OPTIONS, "exclude"]);
  const written = writeHasher(arena, hasher);
  const rules = rulesOf(hasher, (out) => c.bloomwire_hasher_init(out, written));
  return buildWith(filter, (builder) => c.bloomwire_builder_create(builder, float("rate", rate), written), rules, keys, excluded);
}

/** What an amended static filter adds to its base. */
export interface Amendment {
  readonly bytes: number;
  /** The keys whose answer it corrects. */
  readonly changes: number;
  /** At least this many members of the base are on neither list, and so still test present. */
  readonly dropped: number;
  /** Whether it has grown so large that a new base would be better. */
  readonly outgrown: boolean;
}

const AMENDMENT = { size: "u32", outgrown: "u32", bytes: "u64", changes: "u64", dropped: "u64" } as const;

/** @internal */
export function readAmendment(filter: Pointer): Amendment | undefined {
  return Arena.run((arena) => {
    const out = arena.struct(AMENDMENT);
    if (!check(c.bloomwire_get_amendment(filter, out))) return undefined;
    const { bytes, changes, dropped, outgrown } = readStruct(AMENDMENT, out);
    return { bytes: Number(bytes), changes: Number(changes), dropped: Number(dropped), outgrown: outgrown !== 0 };
  });
}
