// Short-lived memory inside the module, and C structs in it.

import { bytesAt, c, type Pointer, type Status } from "./abi.js";
import { BloomwireError, check } from "./error.js";

/** A struct's fields in order. Pointers and `size_t` are `u32`. */
export type Layout = Readonly<Record<string, "u32" | "u64" | "f64">>;
export type Struct<L extends Layout> = { [Name in keyof L]: L[Name] extends "u64" ? bigint : number };

/** Zeroed bytes, aligned to 8. */
export function allocate(len: number): Pointer {
  const pointer = len < 2 ** 31 ? c.bloomwire_wasm_alloc(len) >>> 0 : 0;
  if (pointer === 0) throw new BloomwireError("OUT_OF_MEMORY");
  return pointer;
}

/** Visits each field at its offset, and gives the struct's size. */
function walk(layout: Layout, visit?: (name: string, type: Layout[string], offset: number) => void): number {
  let offset = 0;
  for (const [name, type] of Object.entries(layout)) {
    const width = type === "u32" ? 4 : 8;
    offset += offset % width;
    visit?.(name, type, offset);
    offset += width;
  }
  return offset + (offset % 8);
}

export function readStruct<L extends Layout>(layout: L, pointer: Pointer): Struct<L> {
  const view = new DataView(c.memory.buffer, pointer);
  const struct: Record<string, number | bigint> = {};
  walk(layout, (name, type, offset) => {
    if (type === "u64") struct[name] = view.getBigUint64(offset, true);
    else struct[name] = type === "u32" ? view.getUint32(offset, true) : view.getFloat64(offset, true);
  });
  return struct as Struct<L>;
}

/** Allocations that end together. */
export class Arena {
  readonly #blocks: { pointer: Pointer; len: number }[] = [];

  static run<T>(use: (arena: Arena) => T): T {
    const arena = new Arena();
    try {
      return use(arena);
    } finally {
      for (const { pointer, len } of arena.#blocks) {
        // A secret is never more than a small block.
        if (len <= 64) bytesAt(pointer, len).fill(0);
        c.bloomwire_wasm_free(pointer, len);
      }
    }
  }

  zeroed(len: number): Pointer {
    const pointer = allocate(len);
    this.#blocks.push({ pointer, len });
    return pointer;
  }

  /** A copy of `bytes`, or NULL for none. */
  copy(bytes: Uint8Array | undefined): Pointer {
    if (bytes === undefined) return 0;
    const len = bytes.length;
    const pointer = this.zeroed(len);
    bytesAt(pointer, len).set(bytes);
    return pointer;
  }

  /** A struct whose `size` field, if any, is set, and whose other fields are `values` or 0. */
  struct<L extends Layout>(layout: L, values: Partial<Struct<L>> = {}): Pointer {
    const size = walk(layout);
    const pointer = this.zeroed(size);
    const view = new DataView(c.memory.buffer, pointer, size);
    walk(layout, (name, type, offset) => {
      const value = name === "size" ? size : (values[name] ?? 0);
      if (type === "u64") view.setBigUint64(offset, BigInt(value), true);
      else if (type === "u32") view.setUint32(offset, Number(value), true);
      else view.setFloat64(offset, Number(value), true);
    });
    return pointer;
  }
}

/** The struct that `call` fills in. */
export function output<L extends Layout>(layout: L, call: (out: Pointer, arena: Arena) => Status): Struct<L> {
  return Arena.run((arena) => {
    const out = arena.struct(layout);
    check(call(out, arena));
    return readStruct(layout, out);
  });
}

/** The `double` that `call` gives. */
export function outputFloat(call: (out: Pointer, arena: Arena) => Status): number {
  return output({ value: "f64" }, call).value;
}

/** The bytes that a handle takes. */
export function sizeOf(handle: "filter" | "hasher" | "builder"): number {
  return Arena.run((arena) => c.bloomwire_size_of(arena.copy(new TextEncoder().encode(`bloomwire_${handle}\0`))));
}
