// From JavaScript's values to the bytes that every language hashes.

import { bytesAt, c, type Pointer, type Status } from "./abi.js";
import { attached, bytes, isBytes, typeName } from "./arguments.js";
import { check } from "./error.js";
import type { Rules } from "./hasher.js";
import { allocate, Arena } from "./memory.js";
import type { KeyType } from "./names.js";
import { Tuple, type Value } from "./tuple.js";

/** A value, or a {@link Tuple} of values. */
export type Key = Value | Tuple;

/** An array, a set, a generator, or a typed array of integers. */
export type Keys = Iterable<Key> & object;

const BATCH = { layout: "u32", count: "u32", data: "u32", len: "u32", offsets: "u32" } as const;
const KEYS_U64 = 1;
const KEYS_OFFSETS32 = 3;
const KEYS_DIGESTS = 6;
const SCRATCH_BYTES = 4096;

const encoder = new TextEncoder();
const integer = new DataView(new ArrayBuffer(8));
const integerBytes = new Uint8Array(integer.buffer);
const scratchPointer = allocate(SCRATCH_BYTES);
let scratch = bytesAt(scratchPointer, SCRATCH_BYTES);

/** Refuses what is no key, and gives the most bytes that the key can take. */
function room(key: unknown, keyType: KeyType): number {
  if (typeof key === "string") {
    if (keyType === "text") return 3 * key.length;
    throw new TypeError(`this filter is verbatim and its keys are ${keyType === "int" ? "integers" : "bytes"}, so a string would not match`);
  }
  if (typeof key === "number") {
    if (Number.isSafeInteger(key)) return 8;
    throw new RangeError(`a number key must be a safe integer, not ${key}; larger ones are bigints`);
  }
  if (typeof key === "bigint") {
    if (key >= -(2n ** 63n) && key < 2n ** 64n) return 8;
    throw new RangeError(`an integer key must be from -2^63 to 2^64 - 1, not ${key}`);
  }
  if (isBytes(key)) return attached("the key", key).length;
  throw new TypeError(`a key must be a string, a Uint8Array, a number, a bigint or a tuple, not ${typeName(key)}`);
}

/** @internal */
export function wellFormed(text: string): string {
  // TextEncoder would write U+FFFD, and so make different strings one.
  if (!text.isWellFormed()) throw new RangeError("the text has a lone surrogate, which UTF-8 cannot hold");
  return text;
}

function encodeText(text: string, target: Uint8Array, at: number): number {
  // Short ASCII, the usual key, is over before a call to the encoder has begun.
  let done = 0;
  if (text.length <= 64) {
    for (let unit; done < text.length && (unit = text.charCodeAt(done)) < 0x80; done++) target[at + done] = unit;
  }
  return done === text.length ? done : encoder.encodeInto(wellFormed(text), target.subarray(at)).written;
}

function setInteger(view: DataView, at: number, key: number | bigint): void {
  if (typeof key === "bigint") return view.setBigUint64(at, key, true);
  view.setUint32(at, key >>> 0, true);
  view.setInt32(at + 4, Math.floor(key / 2 ** 32), true);
}

/** Writes a key that `room` has passed, and gives its length. */
function encode(key: Value, target: Uint8Array, at: number): number {
  if (typeof key === "string") return encodeText(key, target, at);
  if (typeof key === "object") {
    target.set(key, at);
    return key.length;
  }
  setInteger(integer, 0, key);
  target.set(integerBytes, at);
  return 8;
}

/** @internal */
export function integerKey(key: number | bigint): bigint {
  room(key, "int");
  return BigInt(key);
}

/** @internal Calls `use` with the key in the module's memory. */
export function withKey<T>(key: Value, keyType: KeyType, use: (data: Pointer, len: number) => T): T {
  const most = room(key, keyType);
  if (most <= SCRATCH_BYTES) {
    // Growing the memory empties the views of it.
    if (scratch.length === 0) scratch = bytesAt(scratchPointer, SCRATCH_BYTES);
    return use(scratchPointer, encode(key, scratch, 0));
  }
  const data = typeof key === "string" ? encoder.encode(wellFormed(key)) : bytes("the key", key);
  return Arena.run((arena) => use(arena.copy(data), data.length));
}

/** Hashes keys in the arena's memory. */
function digester(arena: Arena, { keyType, isForText, hashing }: Rules): (key: Key) => bigint {
  const [hasher, whole, next] = [arena.copy(hashing), arena.zeroed(8), arena.zeroed(8)];
  const hash = (value: Value, out: Pointer): void => {
    if (typeof value === "number" || typeof value === "bigint") check(c.bloomwire_hasher_digest_u64(hasher, integerKey(value), out));
    else check(withKey(value, keyType, (data, len) => c.bloomwire_hasher_digest(hasher, data, len, out)));
  };
  // A filter of text takes an integer part as its text, since the other parts may need the rule.
  const spelt = (part: Value): Value => (isForText && (typeof part === "number" || typeof part === "bigint") ? String(integerKey(part)) : part);
  return (key) => {
    const [first, ...others] = key instanceof Tuple ? key.parts.map(spelt) : [key];
    hash(first as Value, whole);
    for (const part of others) {
      hash(part, next);
      check(c.bloomwire_hasher_join(hasher, whole, next, 1));
    }
    return new DataView(c.memory.buffer).getBigUint64(whole, true);
  };
}

/** @internal */
export function digestOf(key: Key, rules: Rules): bigint {
  return Arena.run((arena) => digester(arena, rules)(key));
}

/** @internal A `bloomwire_keys`. */
export interface Batch {
  pointer: Pointer;
  count: number;
  /** An empty batch of integers, if this one has some as bytes: running it asks whether a filter takes any. */
  integers?: Pointer;
}

function writeIntegers(arena: Arena, keys: Int32Array | BigInt64Array): Batch {
  const count = attached("the batch", keys).length;
  const data = arena.zeroed(8 * count);
  const view = new DataView(c.memory.buffer, data, 8 * count);
  for (let i = 0; i < count; i++) setInteger(view, 8 * i, keys[i] as number | bigint);
  return { pointer: arena.struct(BATCH, { layout: KEYS_U64, count, data }), count };
}

/** @internal */
export function checkBatch(keys: Keys): void {
  const type = typeName(keys);
  if (type === "String" || isBytes(keys)) throw new TypeError(`a ${type} is one key; a batch is an array of keys`);
  if (typeof keys?.[Symbol.iterator] !== "function") throw new TypeError(`a batch must be iterable, not ${type}`);
}

/** @internal Every key is checked before any is used. */
export function writeBatch(arena: Arena, keys: Keys, rules: Rules): Batch {
  checkBatch(keys);
  if (ArrayBuffer.isView(keys) && !typeName(keys).startsWith("Float")) return writeIntegers(arena, keys as Int32Array);

  // A generator may fill one buffer again and again, so bytes are copied as they come.
  let packed = new Uint8Array(1024);
  let len = 0;
  let integerCount = 0;
  const ends = [0];
  let tupleCount = 0;
  let digest;
  for (const given of keys) {
    const key = given instanceof Tuple ? (digest ??= digester(arena, rules))(given) : given;
    if (given instanceof Tuple) tupleCount++;
    else if (typeof key === "number" || typeof key === "bigint") integerCount++;
    const most = len + room(key, rules.keyType);
    if (most > packed.length) {
      const larger = new Uint8Array(Math.max(most, 2 * packed.length));
      larger.set(packed);
      packed = larger;
    }
    len += encode(key, packed, len);
    ends.push(len);
  }
  const count = ends.length - 1;
  const data = arena.copy(packed.subarray(0, len));
  if (tupleCount > 0 && tupleCount < count) throw new TypeError("a batch holds only tuples, or none");
  if (tupleCount > 0) return { pointer: arena.struct(BATCH, { layout: KEYS_DIGESTS, count, data }), count };
  if (count > 0 && integerCount === count) return { pointer: arena.struct(BATCH, { layout: KEYS_U64, count, data }), count };
  const offsets = arena.zeroed(4 * ends.length);
  const view = new DataView(c.memory.buffer, offsets, 4 * ends.length);
  ends.forEach((end, i) => view.setUint32(4 * i, end, true));
  const integers = integerCount > 0 ? arena.struct(BATCH, { layout: KEYS_U64 }) : undefined;
  return { pointer: arena.struct(BATCH, { layout: KEYS_OFFSETS32, count, data, len, offsets }), count, integers };
}

/** @internal Gives a batch to `call`, unless the key rules refuse its integers. */
export function admit({ pointer, integers }: Batch, call: (keys: Pointer) => Status): void {
  if (integers !== undefined) check(call(integers));
  check(call(pointer));
}
