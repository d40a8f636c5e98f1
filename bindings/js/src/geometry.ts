// Sizing, which allocates no filter.

import { c, type Pointer } from "./abi.js";
import { choice, flag, float, nameOf, noMore, options, whole } from "./arguments.js";
import { BloomwireError, check } from "./error.js";
import { Arena, output, outputFloat, type Struct } from "./memory.js";
import { ABILITY, KIND, type Ability, type Kind } from "./names.js";

/** Every kind. Ask {@link supports} what each can do. */
export const KINDS: readonly Kind[] = Object.freeze(Object.keys(KIND) as Kind[]);

/** Whether filters of a kind have an ability. */
export function supports(kind: Kind, ability: Ability): boolean {
  return check(c.bloomwire_kind_supports(choice("kind", kind, KIND), choice("ability", ability, ABILITY)));
}

/** @internal */
export const GEOMETRY = {
  kind: "u32",
  hashes: "u32",
  generations: "u32",
  reserved: "u32",
  cells: "u64",
  capacity: "u64",
  rate: "f64",
} as const;

const SIZING = {
  size: "u32",
  kind: "u32",
  hashes: "u32",
  generations: "u32",
  keys: "u64",
  rate: "f64",
  bytes: "u64",
  bitsPerKey: "f64",
  maxKeys: "u64",
  removable: "u32",
  reserved: "u32",
} as const;

const TEXTBOOK = { bits: "u64", hashes: "u64", bitsPerKey: "f64", mib: "f64" } as const;

/** A geometry given outright. The fields are those of {@link Geometry}. */
export interface GeometryFields {
  kind: Kind;
  cells: number;
  hashes: number;
  generations?: number;
  capacity?: number;
  rate?: number;
}

/** A filter's kind and size. */
export class Geometry {
  readonly kind: Kind;
  /** The bits or counters, m: of one generation, or of the first layer, where there are such. */
  readonly cells: number;
  /** The cells that a key sets, k. */
  readonly hashes: number;
  /** The generations of a window or a timed filter, or 0. */
  readonly generations: number;
  /** The planned keys, n, or 0 if not stated. For an elastic filter, the most that it takes. */
  readonly capacity: number;
  /** The planned false-positive rate, p, or 0 if not stated. */
  readonly rate: number;
  /** The payload of an empty filter: the memory that it needs. */
  readonly bytes: number;

  constructor(fields: GeometryFields) {
    const known = ["kind", "cells", "hashes", "generations", "capacity", "rate", "bytes"] as const;
    const given = options<GeometryFields & { bytes?: number }>("a geometry", fields, known);
    choice("kind", given.kind, KIND);
    this.kind = given.kind;
    this.cells = whole("cells", given.cells, 1);
    this.hashes = whole("hashes", given.hashes, 1, 64);
    this.generations = whole("generations", given.generations ?? 0, 0, 255);
    this.capacity = whole("capacity", given.capacity ?? 0);
    this.rate = float("rate", given.rate ?? 0);
    this.rateAt(0); // refuses a geometry that no filter can have
    this.bytes = Number(Arena.run((arena) => c.bloomwire_geometry_bytes(writeGeometry(arena, this))));
    Object.freeze(this);
  }

  /** The expected false-positive rate once `keys` different keys are in. */
  rateAt(keys: number): number {
    const count = BigInt(whole("keys", keys));
    return outputFloat((out, arena) => c.bloomwire_geometry_rate_at(writeGeometry(arena, this), count, out));
  }

  /** The expected payload at `keys` keys. Only elastic and scalable filters grow. */
  bytesAt(keys: number): number {
    const count = BigInt(whole("keys", keys));
    const { bytes } = output({ bytes: "u64" }, (out, arena) =>
      c.bloomwire_geometry_bytes_at(writeGeometry(arena, this), count, out),
    );
    return Number(bytes);
  }
}

/** @internal */
export function writeGeometry(arena: Arena, { kind, cells, hashes, generations, capacity, rate }: Geometry): Pointer {
  const counts = { cells: BigInt(cells), capacity: BigInt(capacity) };
  return arena.struct(GEOMETRY, { kind: choice("kind", kind, KIND), hashes, generations, rate, ...counts });
}

/** @internal */
export function readGeometry({ kind, cells, hashes, generations, capacity, rate }: Struct<typeof GEOMETRY>): Geometry {
  const counts = { cells: Number(cells), capacity: Number(capacity) };
  return new Geometry({ kind: nameOf(kind, KIND), hashes, generations, rate, ...counts });
}

/** Two of keys, rate and size (`bytes` or `bitsPerKey`), for {@link plan} to find the third. A rate alone plans an elastic filter. */
export interface Sizing {
  /** By default blocked or classic, by the rate and the size. */
  kind?: Kind;
  /** The number of keys, or a window's length in insert calls. 0 counts as 1. */
  keys?: number;
  rate?: number;
  /** The most bytes that the payload may take. */
  bytes?: number;
  bitsPerKey?: number;
  /** Fixes the hash count, k. */
  hashes?: number;
  /** The generations of a window, 4 by default, or of a timed filter, 2 by default. */
  generations?: number;
  /** The most different keys that an elastic filter takes, 2^32 by default. */
  maxKeys?: number;
  /** Whether keys must be removable. An elastic filter then counts the copies of each key. */
  removable?: boolean;
  /** Plans a classic filter whose bare payload may have any number of bytes, from 1. */
  bare?: boolean;
}

/** The smallest filter whose expected rate at capacity is within the rate. */
export function plan(sizing: Sizing, ...rest: never[]): Geometry {
  noMore("plan", rest);
  const known = ["kind", "keys", "rate", "bytes", "bitsPerKey", "hashes", "generations", "maxKeys", "removable", "bare"] as const;
  const { kind, keys, rate, bytes, bitsPerKey, hashes, generations, maxKeys, removable = false, bare = false } = options("a sizing", sizing, known);
  // In C, 0 means "not given".
  if (rate === 0) throw new BloomwireError("INVALID_RATE");
  if (bitsPerKey === 0) throw new BloomwireError("INVALID_GEOMETRY");
  const request = {
    kind: kind === undefined ? 0 : choice("kind", kind, KIND),
    keys: keys === undefined ? 0n : BigInt(Math.max(1, whole("keys", keys))),
    rate: rate === undefined ? 0 : float("rate", rate),
    bytes: bytes === undefined ? 0n : BigInt(whole("bytes", bytes, 1)),
    bitsPerKey: bitsPerKey === undefined ? 0 : float("bitsPerKey", bitsPerKey),
    hashes: hashes === undefined ? 0 : whole("hashes", hashes, 1, 64),
    generations: generations === undefined ? 0 : whole("generations", generations, 2, 255),
    maxKeys: maxKeys === undefined ? 0n : BigInt(whole("maxKeys", maxKeys, 1)),
    removable: flag("removable", removable),
  };
  const solve = flag("bare", bare) ? c.bloomwire_plan_bare : c.bloomwire_solve;
  return readGeometry(output(GEOMETRY, (out, arena) => solve(arena.struct(SIZING, request), out)));
}

/** The size that textbooks give for a classic filter. */
export interface Textbook {
  /** m = ⌈−n ln p / (ln 2)²⌉. */
  readonly bits: number;
  /** k = (m / n) ln 2, rounded, and at least 1. */
  readonly hashes: number;
  readonly bitsPerKey: number;
  readonly mib: number;
}

/** The textbook size, for comparison: a filter of this size can miss its rate. */
export function textbook(keys: number, rate: number): Textbook {
  const [n, p] = [BigInt(whole("keys", keys)), float("rate", rate)];
  const size = output(TEXTBOOK, (out) => c.bloomwire_textbook(n, p, out));
  const bits = Number(size.bits);
  if (!Number.isSafeInteger(bits)) throw new BloomwireError("TOO_LARGE");
  return { ...size, bits, hashes: Number(size.hashes) };
}
