// The functions of bloomwire.h that this package calls, and the module's memory.
// The build links exactly those that `Exports` lists.

import base64 from "./binary.js";

export type Pointer = number;
export type Status = number;

interface Exports {
  memory: WebAssembly.Memory;
  bloomwire_wasm_alloc(len: number): Pointer;
  bloomwire_wasm_free(bytes: Pointer, len: number): void;
  bloomwire_strerror(status: Status): Pointer;
  bloomwire_version(): Pointer;
  bloomwire_size_of(handle: Pointer): number;
  /** For the calculator alone. */
  bloomwire_wasm_advice(arrival: number, departure: number, place: number, keys: number, rate: number, bytes: number, hashes: number, why: number): Pointer;
  bloomwire_kind_supports(kind: number, ability: number): Status;

  bloomwire_solve(sizing: Pointer, out: Pointer): Status;
  bloomwire_plan_bare(sizing: Pointer, out: Pointer): Status;
  bloomwire_textbook(keys: bigint, rate: number, out: Pointer): Status;
  bloomwire_geometry_bytes(geometry: Pointer): bigint;
  bloomwire_geometry_bytes_at(geometry: Pointer, keys: bigint, out: Pointer): Status;
  bloomwire_geometry_rate_at(geometry: Pointer, keys: bigint, out: Pointer): Status;

  bloomwire_create(filter: Pointer, geometry: Pointer, options: Pointer): Status;
  bloomwire_from_bytes(filter: Pointer, file: Pointer, len: number, secret: Pointer): Status;
  bloomwire_copy(filter: Pointer, source: Pointer): Status;
  bloomwire_to_classic(filter: Pointer, source: Pointer, memory: Pointer, len: number): Status;
  bloomwire_free(filter: Pointer): void;

  bloomwire_contains(filter: Pointer, key: Pointer, len: number): Status;
  bloomwire_contains_u64(filter: Pointer, key: bigint): Status;
  bloomwire_contains_digest(filter: Pointer, digest: bigint): Status;
  bloomwire_contains_prefix(filter: Pointer, prefix: Pointer, len: number): Status;
  bloomwire_insert(filter: Pointer, key: Pointer, len: number): Status;
  bloomwire_insert_u64(filter: Pointer, key: bigint): Status;
  bloomwire_insert_digest(filter: Pointer, digest: bigint): Status;
  bloomwire_remove(filter: Pointer, key: Pointer, len: number): Status;
  bloomwire_remove_u64(filter: Pointer, key: bigint): Status;
  bloomwire_remove_digest(filter: Pointer, digest: bigint): Status;
  bloomwire_count(filter: Pointer, key: Pointer, len: number, out: Pointer): Status;
  bloomwire_count_u64(filter: Pointer, key: bigint, out: Pointer): Status;
  bloomwire_count_digest(filter: Pointer, digest: bigint, out: Pointer): Status;
  bloomwire_contains_batch(filter: Pointer, keys: Pointer, results: Pointer): Status;
  bloomwire_insert_batch(filter: Pointer, keys: Pointer, results: Pointer): Status;
  bloomwire_turn(filter: Pointer): Status;
  bloomwire_clear(filter: Pointer): Status;

  bloomwire_builder_create(builder: Pointer, rate: number, options: Pointer): Status;
  bloomwire_builder_create_amending(builder: Pointer, old: Pointer): Status;
  bloomwire_get_amendment(filter: Pointer, out: Pointer): Status;
  bloomwire_builder_insert_batch(builder: Pointer, keys: Pointer): Status;
  bloomwire_builder_exclude_batch(builder: Pointer, keys: Pointer): Status;
  bloomwire_builder_build(builder: Pointer, filter: Pointer): Status;
  bloomwire_builder_free(builder: Pointer): void;
  bloomwire_is_exact(filter: Pointer): Status;

  bloomwire_start_clock(filter: Pointer, duration: bigint, now: bigint): Status;
  bloomwire_advance(filter: Pointer, now: bigint): Status;
  bloomwire_contains_at(filter: Pointer, key: Pointer, len: number, now: bigint): Status;
  bloomwire_contains_at_u64(filter: Pointer, key: bigint, now: bigint): Status;
  bloomwire_contains_at_digest(filter: Pointer, digest: bigint, now: bigint): Status;
  bloomwire_set_clock_unit(filter: Pointer, unit: number): Status;
  bloomwire_get_clock(filter: Pointer, out: Pointer): Status;

  bloomwire_hasher_init(hasher: Pointer, options: Pointer): Status;
  bloomwire_hasher_join(hasher: Pointer, digests: Pointer, next: Pointer, count: number): Status;
  bloomwire_hasher_of(hasher: Pointer, filter: Pointer): Status;
  bloomwire_hasher_compare(a: Pointer, b: Pointer): Status;
  bloomwire_hasher_digest(hasher: Pointer, key: Pointer, len: number, out: Pointer): Status;
  bloomwire_hasher_digest_u64(hasher: Pointer, key: bigint, out: Pointer): Status;

  bloomwire_union(filter: Pointer, other: Pointer): Status;
  bloomwire_intersect(filter: Pointer, other: Pointer): Status;
  bloomwire_estimated_union(filter: Pointer, other: Pointer, out: Pointer): Status;
  bloomwire_estimated_intersection(filter: Pointer, other: Pointer, out: Pointer): Status;
  bloomwire_fold(filter: Pointer, rate: number): Status;
  bloomwire_fold_to(filter: Pointer, bytes: bigint): Status;

  bloomwire_bare_len(filter: Pointer): number;
  bloomwire_write_bare(filter: Pointer, buffer: Pointer, len: number): Status;
  bloomwire_read_bare(filter: Pointer, bare: Pointer, len: number): Status;
  bloomwire_union_bare(filter: Pointer, bare: Pointer, len: number): Status;

  bloomwire_peek_serial(file: Pointer, len: number, out: Pointer): Status;
  bloomwire_verify_signature(file: Pointer, len: number, key: Pointer, keyLen: number, out: Pointer): Status;

  bloomwire_get_info(filter: Pointer, info: Pointer): Status;
  bloomwire_estimated_keys(filter: Pointer, out: Pointer): Status;
  bloomwire_estimated_rate(filter: Pointer, out: Pointer): Status;
  bloomwire_is_overfull(filter: Pointer): Status;
  bloomwire_set_metadata(filter: Pointer, metadata: Pointer, len: number): Status;
  bloomwire_peek_file_len(header: Pointer, len: number, out: Pointer): Status;
  bloomwire_file_len(filter: Pointer): number;
  bloomwire_write_at(filter: Pointer, offset: number, buffer: Pointer, len: number, written: Pointer): Status;
}

const binary = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

export const c = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports as unknown as Exports;

/** A view of the module's memory. It is good until the next call, which may grow the memory. */
export function bytesAt(pointer: Pointer, len: number): Uint8Array {
  return new Uint8Array(c.memory.buffer, pointer, len);
}

/** A static C string. */
export function textAt(pointer: Pointer): string {
  const rest = new Uint8Array(c.memory.buffer, pointer >>> 0);
  return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
}
