/// <reference lib="esnext.disposable" preserve="true" />

import { bytesAt, c, type Pointer, type Status } from "./abi.js";
import { bytes, float, isBytes, typeName, whole } from "./arguments.js";
import { BloomwireError, check } from "./error.js";
import { GEOMETRY, Geometry, readGeometry, writeGeometry, type GeometryFields } from "./geometry.js";
import { readHasher, RULES, writeHasher, writeSecret, type Hasher, type HasherOptions } from "./hasher.js";
import { wellFormed, withKey, writeBatch, type Key, type Keys } from "./keys.js";
import { allocate, Arena, output, outputFloat, type Struct } from "./memory.js";

const HANDLE_BYTES = 192;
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
} as const;

/** A C constructor. Only this file can hand one to `new Filter`. */
class Opener {
  constructor(readonly open: (handle: Pointer, arena: Arena) => Status) {}
}

function release(handle: Pointer): void {
  c.bloomwire_free(handle);
  c.bloomwire_wasm_free(handle, HANDLE_BYTES);
}

const unreachable = new FinalizationRegistry(release);

/** A Bloom filter of any kind. */
export class Filter {
  /** 0 once freed. */
  #pointer: Pointer;
  readonly #hasher: Hasher;

  /** An empty filter for `keys` keys at false-positive rate `rate`, with the default kind and hasher. */
  constructor(keys: number, rate: number);
  /** @internal */
  constructor(opener: Opener);
  constructor(first: number | Opener, rate?: number) {
    const handle = allocate(HANDLE_BYTES);
    try {
      if (first instanceof Opener) check(Arena.run((arena) => first.open(handle, arena)));
      else check(c.bloomwire_new(handle, BigInt(whole("keys", first)), float("rate", rate)));
      this.#pointer = handle;
      this.#hasher = readHasher(this.#info());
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
  static create(geometry: GeometryFields, hasher: HasherOptions = {}): Filter {
    const checked = new Geometry(geometry);
    return Filter.#open((handle, arena) =>
      c.bloomwire_create(handle, writeGeometry(arena, checked), writeHasher(arena, hasher)),
    );
  }

  /** Checks a file and copies it. */
  static fromBytes(file: Uint8Array | ArrayBuffer, secret?: Uint8Array): Filter {
    const view = bytes("the file", file);
    return Filter.#open((handle, arena) =>
      c.bloomwire_from_bytes(handle, arena.copy(view), view.length, writeSecret(arena, secret)),
    );
  }

  /** Read this after the last of the caller's code (a getter, an iterator), which may free the filter. */
  get #handle(): Pointer {
    if (this.#pointer === 0) throw new BloomwireError("INVALID_HANDLE", "the filter has been freed");
    return this.#pointer;
  }

  static #handleOf(other: Filter): Pointer {
    if (Object(other) !== other || !(#pointer in other)) throw new TypeError(`expected a Filter, not ${typeName(other)}`);
    return other.#handle;
  }

  #info(): Struct<typeof INFO> {
    return output(INFO, (out) => c.bloomwire_get_info(this.#handle, out));
  }

  #probe(call: (filter: Pointer, key: Pointer, len: number) => Status, key: Key): boolean {
    return check(withKey(key, this.#hasher.keyType, (data, len) => call(this.#handle, data, len)));
  }

  #probeBatch(call: (filter: Pointer, keys: Pointer, results: Pointer) => Status, keys: Keys): Uint8Array {
    return Arena.run((arena) => {
      const { pointer, count } = writeBatch(arena, keys, this.#hasher.keyType);
      const results = arena.zeroed(count);
      check(call(this.#handle, pointer, results));
      return bytesAt(results, count).slice();
    });
  }

  /** Adds a key, and tells whether it was new: whether it tested absent before. */
  insert(key: Key): boolean {
    return !this.#probe(c.bloomwire_insert, key);
  }

  /** False if the key is certainly absent, true if it may be present. */
  contains(key: Key): boolean {
    return this.#probe(c.bloomwire_contains, key);
  }

  /** Whether some key may start with `prefix`. Only a filter that keeps a prefix no longer than this can say no. */
  containsPrefix(prefix: string | Uint8Array): boolean {
    if (typeof prefix !== "string" && !isBytes(prefix)) {
      throw new TypeError(`a prefix must be a string or a Uint8Array, not ${typeName(prefix)}`);
    }
    return this.#probe(c.bloomwire_contains_prefix, prefix);
  }

  /**
   * Undoes one insert in a counting filter. A key that tests absent gives false and changes nothing.
   * Remove only keys that were inserted: removing a false positive can make other keys test absent.
   */
  remove(key: Key): boolean {
    return this.#probe(c.bloomwire_remove, key);
  }

  /** In a counting filter, an upper bound on the key's inserts less its removals; infinite once its counters stick. */
  count(key: Key): number {
    const { count } = output({ count: "u32" }, (out) =>
      withKey(key, this.#hasher.keyType, (data, len) => c.bloomwire_count(this.#handle, data, len, out)),
    );
    return count === STUCK_COUNT ? Infinity : count;
  }

  /** `insert` for each key in turn. If any is not a valid key, none is inserted. */
  insertBatch(keys: Keys): void {
    Arena.run((arena) => {
      const { pointer } = writeBatch(arena, keys, this.#hasher.keyType);
      check(c.bloomwire_insert_batch(this.#handle, pointer, 0));
    });
  }

  /** Like `insertBatch`, and gives 1 for each key that was new and 0 for the others. */
  insertBatchReporting(keys: Keys): Uint8Array {
    return this.#probeBatch(c.bloomwire_insert_batch, keys).map((seen) => seen ^ 1);
  }

  /** 0 for each key that is certainly absent, and 1 for each that may be present. */
  containsBatch(keys: Keys): Uint8Array {
    return this.#probeBatch(c.bloomwire_contains_batch, keys);
  }

  /** Makes a window forget its oldest generation now. */
  turn(): void {
    check(c.bloomwire_turn(this.#handle));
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

  /** Adds the keys of `other`. Both must be classic, blocked or counting, and agree in geometry and hasher. */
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

  /** Shrinks a classic, blocked or counting filter as far as keeps its estimated rate within `rate`. */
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

  /** A copy of the bare payload, with no header or CRC. */
  payload(): Uint8Array<ArrayBuffer> {
    const { payload, payloadLen } = this.#info();
    return bytesAt(payload, payloadLen).slice();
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
  }

  [Symbol.dispose](): void {
    this.free();
  }
}
