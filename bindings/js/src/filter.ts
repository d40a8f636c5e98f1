/// <reference lib="esnext.disposable" preserve="true" />

import { bytesAt, c, type Pointer, type Status } from "./abi.js";
import { bytes, choice, float, isBytes, noMore, options, typeName, whole, wide } from "./arguments.js";
import { build, buildWith, readAmendment, type Amendment, type BuildOptions } from "./builder.js";
import { readClock, wallTime, wallUnit, type Clock, type WallUnit } from "./clock.js";
import { Digest } from "./digest.js";
import { BloomwireError, check } from "./error.js";
import { GEOMETRY, Geometry, plan, readGeometry, writeGeometry, type GeometryFields, type Sizing } from "./geometry.js";
import { HASHER_OPTIONS, readHasher, RULES, rulesOf, writeHasher, writeSecret, type Hasher, type HasherOptions, type Rules } from "./hasher.js";
import { admit, checkBatch, digestOf, integerKey, wellFormed, withKey, writeBatch, type Batch, type Key, type Keys } from "./keys.js";
import { allocate, Arena, output, outputFloat, sizeOf, type Struct } from "./memory.js";
import { CLOCK, ERROR, type ClockUnit } from "./names.js";
import { Tuple } from "./tuple.js";

const HANDLE_BYTES = sizeOf("filter");
const PIECE_BYTES = 1 << 20;
const STUCK_COUNT = 2 ** 32 - 1;

const INFO = {
  ...RULES,
  hasSecret: "u32",
  layers: "u32",
  seed: "u64",
  ...GEOMETRY,
  payload: "u32",
  payloadLen: "u32",
  metadata: "u32",
  metadataLen: "u32",
  kernel: "u32",
  unicode: "u32",
  verbatim: "u32",
} as const;

/** The library's functions for each form of key. Those that take no further argument ignore `last`. */
interface Probe<Last> {
  bytes(filter: Pointer, key: Pointer, len: number, last: Last): Status;
  integer(filter: Pointer, key: bigint, last: Last): Status;
  digest(filter: Pointer, digest: bigint, last: Last): Status;
}

const CONTAINS = { bytes: c.bloomwire_contains, integer: c.bloomwire_contains_u64, digest: c.bloomwire_contains_digest };
const CONTAINS_AT = { bytes: c.bloomwire_contains_at, integer: c.bloomwire_contains_at_u64, digest: c.bloomwire_contains_at_digest };
const INSERT = { bytes: c.bloomwire_insert, integer: c.bloomwire_insert_u64, digest: c.bloomwire_insert_digest };
const REMOVE = { bytes: c.bloomwire_remove, integer: c.bloomwire_remove_u64, digest: c.bloomwire_remove_digest };
const COUNT = { bytes: c.bloomwire_count, integer: c.bloomwire_count_u64, digest: c.bloomwire_count_digest };

/** A C constructor. Only this file can hand one to `new Filter`. */
class Opener {
  constructor(readonly open: (handle: Pointer, arena: Arena) => Status) {}
}

/** The kind of a new filter, and its hasher's options. */
export interface FilterOptions extends HasherOptions, Readonly<Pick<Sizing, "kind" | "maxKeys" | "removable">> {}

/** The same, with the rate and, if you know it, the number of keys. */
export interface FilterRequest extends FilterOptions {
  readonly rate: number;
  readonly keys?: number;
}

const FILTER_OPTIONS = [...HASHER_OPTIONS, "kind", "maxKeys", "removable"] as const;

function empty(geometry: Geometry, hasher: HasherOptions): Opener {
  return new Opener((handle, arena) => c.bloomwire_create(handle, writeGeometry(arena, geometry), writeHasher(arena, hasher)));
}

function planned({ keys, rate, kind, maxKeys, removable, ...hasher }: FilterRequest): Opener {
  return empty(plan({ keys, rate: float("rate", rate), kind, maxKeys, removable }), hasher);
}

/** Reads either form of the constructor's arguments. */
function request(first: unknown, rest: readonly unknown[]): FilterRequest {
  if (typeName(first) === "Object") {
    noMore("new Filter", rest);
    return options("a filter", first as FilterRequest, [...FILTER_OPTIONS, "keys", "rate"]);
  }
  const [rate, given = {}, ...more] = rest;
  noMore("new Filter", more);
  return { ...options("a filter", given as FilterOptions, FILTER_OPTIONS), keys: whole("keys", first), rate: rate as number };
}

function release(handle: Pointer): void {
  c.bloomwire_free(handle);
  c.bloomwire_wasm_free(handle, HANDLE_BYTES);
}

function freed(): never {
  throw new BloomwireError("INVALID_HANDLE", "the filter has been freed");
}

const unreachable = new FinalizationRegistry(release);

/** A Bloom filter of any kind. */
export class Filter {
  /** 0 once freed. */
  #pointer: Pointer;
  readonly #hasher: Hasher;
  /** Undefined once freed, since it holds the secret. */
  #openRules: Rules | undefined;
  /** Set if the filter is on the wall clock. */
  #wallUnit: WallUnit | undefined;

  /** An empty filter for `keys` keys at false-positive rate `rate`. */
  constructor(keys: number, rate: number, options?: FilterOptions);
  /** The same by name. Without `keys` the filter is elastic, and grows as keys arrive: `new Filter({ rate: 0.01 })`. */
  constructor(request: FilterRequest);
  /** @internal */
  constructor(opener: Opener); // eslint-disable-line @typescript-eslint/unified-signatures -- the types that users get leave it out
  constructor(first: number | FilterRequest | Opener, ...rest: unknown[]) {
    const { open } = first instanceof Opener ? first : planned(request(first, rest));
    const handle = allocate(HANDLE_BYTES);
    try {
      check(Arena.run((arena) => open(handle, arena)));
      this.#pointer = handle;
      this.#hasher = readHasher(this.#info());
      this.#openRules = rulesOf(this.#hasher, (out) => c.bloomwire_hasher_of(out, handle));
      this.#wallUnit = wallUnit(handle);
    } catch (error) {
      release(handle);
      throw error;
    }
    unreachable.register(this, handle, this);
  }

  static #open(open: Opener["open"]): Filter {
    return new Filter(new Opener(open));
  }

  /** An empty filter of a geometry, such as `plan` gives. */
  static create(geometry: GeometryFields, hasher: HasherOptions = {}, ...rest: never[]): Filter {
    noMore("Filter.create", rest);
    return new Filter(empty(new Geometry(geometry), hasher));
  }

  /** The static filter of `keys`, which passes other keys at `rate`, and none of `exclude`. */
  static buildStatic(keys: Keys, rate: number, given: BuildOptions = {}, ...rest: never[]): Filter {
    noMore("Filter.buildStatic", rest);
    return Filter.#open((handle, arena) => build(handle, arena, keys, rate, given));
  }

  /** Checks a file and copies it. */
  static fromBytes(file: Uint8Array | ArrayBuffer, secret?: Uint8Array, ...rest: never[]): Filter {
    noMore("Filter.fromBytes", rest);
    const view = bytes("the file", file);
    return Filter.#open((handle, arena) =>
      c.bloomwire_from_bytes(handle, arena.copy(view), view.length, writeSecret(arena, secret)),
    );
  }

  /** Read this after the last of the caller's code (a getter, an iterator), which may free the filter. */
  get #handle(): Pointer {
    return this.#pointer || freed();
  }

  get #rules(): Rules {
    return this.#openRules ?? freed();
  }

  static #handleOf(other: Filter): Pointer {
    if (Object(other) !== other || !(#pointer in other)) throw new TypeError(`expected a Filter, not ${typeName(other)}`);
    return other.#handle;
  }

  #info(): Struct<typeof INFO> {
    return output(INFO, (out) => c.bloomwire_get_info(this.#handle, out));
  }

  #probe<Last>(probe: Probe<Last>, key: Key | Digest, last: Last): Status {
    if (typeof key === "number" || typeof key === "bigint") return probe.integer(this.#handle, integerKey(key), last);
    if (key instanceof Digest || key instanceof Tuple) {
      const value = key instanceof Tuple ? digestOf(key, this.#rules) : key.valueFor(this.#rules.hashing);
      return probe.digest(this.#handle, value, last);
    }
    return withKey(key, this.#rules.keyType, (data, len) => probe.bytes(this.#handle, data, len, last));
  }

  #answers(keys: Keys, fill: (batch: Batch, results: Pointer) => void): Uint8Array {
    return Arena.run((arena) => {
      const batch = writeBatch(arena, keys, this.#rules);
      const results = arena.zeroed(batch.count);
      fill(batch, results);
      return bytesAt(results, batch.count).slice();
    });
  }

  /** Brings a filter on the wall clock up to the present. A clock that was set back changes nothing. */
  #keepTime(): void {
    if (this.#wallUnit === undefined) return;
    const status = c.bloomwire_advance(this.#handle, wallTime(this.#wallUnit));
    if (status !== ERROR.CLOCK_BEHIND) check(status);
  }

  #insertBatch(batch: Batch, results: Pointer): void {
    this.#keepTime();
    admit(batch, (keys) => c.bloomwire_insert_batch(this.#handle, keys, results));
  }

  /** Adds a key, and tells whether it was new: whether it tested absent before. */
  insert(key: Key | Digest): boolean {
    this.#keepTime();
    return !check(this.#probe(INSERT, key, 0));
  }

  /** False if the key is certainly absent, true if it may be present. */
  contains(key: Key | Digest): boolean {
    if (this.#wallUnit !== undefined) return this.containsAt(key, wallTime(this.#wallUnit));
    return check(this.#probe(CONTAINS, key, 0));
  }

  /** Hashes a key once. The result stands for it in the single calls of every filter with this hasher and secret. */
  digest(key: Key): Digest {
    const rules = this.#rules;
    return new Digest(digestOf(key, rules), rules.hashing);
  }

  /** Whether some key may start with `prefix`. Only a filter that keeps a prefix no longer than this can say no. */
  containsPrefix(prefix: string | Uint8Array): boolean {
    if (typeof prefix !== "string" && !isBytes(prefix)) {
      throw new TypeError(`a prefix must be a string or a Uint8Array, not ${typeName(prefix)}`);
    }
    return check(withKey(prefix, this.#rules.keyType, (data, len) => c.bloomwire_contains_prefix(this.#handle, data, len)));
  }

  /**
   * Undoes one insert in a counting, cuckoo or removable elastic filter. A key that tests absent gives false and changes nothing.
   * Remove only keys that were inserted: removing a false positive can make other keys test absent.
   */
  remove(key: Key | Digest): boolean {
    return check(this.#probe(REMOVE, key, 0));
  }

  /** An upper bound on the key's inserts less its removals; infinite once a counting filter's counters stick. */
  count(key: Key | Digest): number {
    const { count } = output({ count: "u32" }, (out) => this.#probe(COUNT, key, out));
    return count === STUCK_COUNT ? Infinity : count;
  }

  /** `insert` for each key in turn. If any is not a valid key, none is inserted. */
  insertBatch(keys: Keys): void {
    Arena.run((arena) => this.#insertBatch(writeBatch(arena, keys, this.#rules), 0));
  }

  /** Like `insertBatch`, and gives 1 for each key that was new and 0 for the others. It is `OVERFULL` before the rate doubles. */
  insertBatchReporting(keys: Keys): Uint8Array {
    return this.#answers(keys, (batch, results) => this.#insertBatch(batch, results)).map((seen) => seen ^ 1);
  }

  /** 0 for each key that is certainly absent, and 1 for each that may be present. */
  containsBatch(keys: Keys): Uint8Array {
    if (this.#wallUnit !== undefined) {
      checkBatch(keys);
      const now = wallTime(this.#wallUnit);
      return Uint8Array.from(Array.from(keys, (key) => Number(this.containsAt(key, now))));
    }
    return this.#answers(keys, (batch, results) => admit(batch, (pointer) => c.bloomwire_contains_batch(this.#handle, pointer, results)));
  }

  /** Makes a window forget its oldest generation now. */
  turn(): void {
    check(c.bloomwire_turn(this.#handle));
  }

  /** Sets, once, how many milliseconds a timed filter remembers a key. It then reads the wall clock itself. */
  startWallClock(millis: number | bigint): void {
    this.startClock(millis, wallTime("millis"));
    this.setClockUnit("millis");
  }

  /** States, once, that the times given to `startClock` were the wall clock's, in this unit. */
  setClockUnit(unit: ClockUnit): void {
    check(c.bloomwire_set_clock_unit(this.#handle, choice("unit", unit, CLOCK)));
    this.#wallUnit = wallUnit(this.#handle);
  }

  /** Like `startWallClock` in a unit of your own. Only `advance` moves this clock. */
  startClock(duration: number | bigint, now: number | bigint): void {
    check(c.bloomwire_start_clock(this.#handle, wide("duration", duration), wide("now", now)));
  }

  /**
   * Tells a timed filter the time, so that it forgets old keys. Inserts count as made at the latest time given.
   * False if this one is no later, which changes nothing.
   */
  advance(now: number | bigint): boolean {
    return check(c.bloomwire_advance(this.#handle, wide("now", now)));
  }

  /** What `contains` would say after `advance(now)`, with no change to the filter. */
  containsAt(key: Key | Digest, now: number | bigint): boolean {
    return check(this.#probe(CONTAINS_AT, key, wide("now", now)));
  }

  /** A timed filter's clock, once it has been started. */
  clock(): Clock {
    return readClock(this.#handle);
  }

  /** Forgets every key. */
  clear(): void {
    check(c.bloomwire_clear(this.#handle));
  }

  #combine(call: (filter: Pointer, other: Pointer) => Status, other: Filter): void {
    // C takes two different handles.
    const source = other === this ? this.copy() : other;
    try {
      check(call(this.#handle, Filter.#handleOf(source)));
    } finally {
      if (source !== other) source.free();
    }
  }

  /** Adds the keys of `other`. Both must have one kind and hasher and, unless they are elastic, one geometry. */
  union(other: Filter): void {
    this.#combine(c.bloomwire_union, other);
  }

  /** Keeps the keys that `other` has too, under the conditions of `union`. */
  intersect(other: Filter): void {
    this.#combine(c.bloomwire_intersect, other);
  }

  /** The estimated number of keys in either filter. */
  estimatedUnion(other: Filter): number {
    return outputFloat((out) => c.bloomwire_estimated_union(this.#handle, Filter.#handleOf(other), out));
  }

  /** The estimated number of keys in both filters. */
  estimatedIntersection(other: Filter): number {
    return outputFloat((out) => c.bloomwire_estimated_intersection(this.#handle, Filter.#handleOf(other), out));
  }

  /** Shrinks the filter as far as keeps its estimated rate within `rate`. */
  fold(rate: number): void {
    check(c.bloomwire_fold(this.#handle, float("rate", rate)));
  }

  /** Shrinks it to at most `bytes` bytes of payload, whatever that does to its rate. */
  foldTo(bytes: number): void {
    check(c.bloomwire_fold_to(this.#handle, BigInt(whole("bytes", bytes))));
  }

  copy(): Filter {
    return Filter.#open((handle) => c.bloomwire_copy(handle, this.#handle));
  }

  /** The classic filter that gives this counting filter's answers, in a quarter of the bytes. */
  toClassic(): Filter {
    return Filter.#open((handle) => c.bloomwire_to_classic(handle, this.#handle, 0, 0));
  }

  /** The number of different keys, estimated from the bits. This reads the whole filter. */
  estimatedKeys(): number {
    return outputFloat((out) => c.bloomwire_estimated_keys(this.#handle, out));
  }

  /** The false-positive rate now, estimated from the bits. This reads the whole filter. */
  estimatedRate(): number {
    return outputFloat((out) => c.bloomwire_estimated_rate(this.#handle, out));
  }

  /** Whether the filter clearly holds more keys than it was planned for. */
  isOverfull(): boolean {
    return check(c.bloomwire_is_overfull(this.#handle));
  }

  /** Whether this is a static filter that was built with excluded keys. */
  isExact(): boolean {
    return check(c.bloomwire_is_exact(this.#handle));
  }

  /**
   * The next version of this static filter, from both whole lists as they are today.
   * It keeps this filter's base and adds an amendment, so a patch from this version is small.
   */
  amended(keys: Keys, exclude: Keys, ...rest: never[]): Filter {
    noMore("amended", rest);
    const create = (builder: Pointer): Status => c.bloomwire_builder_create_amending(builder, this.#handle);
    return Filter.#open((handle) => buildWith(handle, create, this.#rules, keys, exclude));
  }

  /** What a filter that `amended` made says of its amendment. */
  get amendment(): Amendment | undefined {
    return readAmendment(this.#handle);
  }

  get geometry(): Geometry {
    return readGeometry(this.#info());
  }

  get hasher(): Hasher {
    return this.#hasher;
  }

  /** A scalable filter's layers. Other kinds have one. */
  get layers(): number {
    return this.#info().layers;
  }

  /** The length of what `toBytes` gives. */
  get fileLen(): number {
    return c.bloomwire_file_len(this.#handle) >>> 0;
  }

  /** The length of what `payload` gives: the memory in use. */
  get payloadLen(): number {
    return this.#info().payloadLen;
  }

  /** A copy of the payload, with no header or CRC. */
  payload(): Uint8Array<ArrayBuffer> {
    const { payload, payloadLen } = this.#info();
    return bytesAt(payload, payloadLen).slice();
  }

  /** A classic filter's bare payload: its bits, with no header, checksum or padding. */
  bare(): Uint8Array<ArrayBuffer> {
    const len = c.bloomwire_bare_len(this.#handle) >>> 0;
    return Arena.run((arena) => {
      const bare = arena.zeroed(len);
      check(c.bloomwire_write_bare(this.#handle, bare, len));
      return bytesAt(bare, len).slice();
    });
  }

  #takeBare(call: typeof c.bloomwire_read_bare, bare: Uint8Array | ArrayBuffer): void {
    const view = bytes("a bare payload", bare);
    Arena.run((arena) => check(call(this.#handle, arena.copy(view), view.length)));
  }

  /** Replaces the keys with those of a bare payload, from a filter of this geometry and hasher. */
  readBare(bare: Uint8Array | ArrayBuffer): void {
    this.#takeBare(c.bloomwire_read_bare, bare);
  }

  /** Adds the keys of such a payload. Another length is `MISMATCH_SIZE`. */
  unionBare(bare: Uint8Array | ArrayBuffer): void {
    this.#takeBare(c.bloomwire_union_bare, bare);
  }

  /** A copy of your own bytes that are saved with the filter. */
  metadata(): Uint8Array<ArrayBuffer> {
    const { metadata, metadataLen } = this.#info();
    return bytesAt(metadata, metadataLen).slice();
  }

  /** Sets up to 65,535 bytes of your own, such as a list's version. */
  setMetadata(metadata: string | Uint8Array): void {
    const view = typeof metadata === "string" ? new TextEncoder().encode(wellFormed(metadata)) : bytes("metadata", metadata);
    Arena.run((arena) => check(c.bloomwire_set_metadata(this.#handle, arena.copy(view), view.length)));
  }

  /** The filter's file. */
  toBytes(): Uint8Array<ArrayBuffer> {
    const handle = this.#handle;
    const file = new Uint8Array(c.bloomwire_file_len(handle) >>> 0);
    // In pieces, because the module's memory never shrinks.
    Arena.run((arena) => {
      const [piece, written] = [arena.zeroed(Math.min(PIECE_BYTES, file.length)), arena.zeroed(4)];
      for (let offset = 0; offset < file.length; offset += PIECE_BYTES) {
        const len = Math.min(PIECE_BYTES, file.length - offset);
        check(c.bloomwire_write_at(handle, offset, piece, len, written));
        file.set(bytesAt(piece, len), offset);
      }
    });
    return file;
  }

  /** Releases the memory now, without waiting for the garbage collector. Later use throws. */
  free(): void {
    if (unreachable.unregister(this)) release(this.#pointer);
    this.#pointer = 0;
    this.#openRules = undefined;
  }

  [Symbol.dispose](): void {
    this.free();
  }
}
