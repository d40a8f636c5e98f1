// WebAssembly turns any value into some number without a word, so every argument is checked first.

/** A value's type, for messages. */
export function typeName(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function float(name: string, value: unknown): number {
  if (typeof value !== "number") throw new TypeError(`${name} must be a number, not ${typeName(value)}`);
  return value;
}

export function flag(name: string, value: unknown): number {
  if (typeof value !== "boolean") throw new TypeError(`${name} must be a boolean, not ${typeName(value)}`);
  return Number(value);
}

export function whole(name: string, value: unknown, least: number = 0, most: number = Number.MAX_SAFE_INTEGER): number {
  const number = float(name, value);
  if (!Number.isInteger(number) || number < least || number > most) {
    throw new RangeError(`${name} must be a whole number from ${least} to ${most}, not ${number}`);
  }
  return number;
}

/** An unsigned 64-bit integer. */
export function wide(name: string, value: unknown): bigint {
  const number = typeof value === "bigint" ? value : BigInt(whole(name, value));
  if (BigInt.asUintN(64, number) !== number) throw new RangeError(`${name} must be from 0 to 2^64 - 1`);
  return number;
}

/** The library's code for one of its names. */
export function choice(name: string, value: unknown, codes: Readonly<Record<string, number>>): number {
  if (typeof value === "string" && Object.hasOwn(codes, value)) return codes[value] as number;
  throw new RangeError(`${name} must be one of ${Object.keys(codes).join(", ")}, not ${String(value)}`);
}

/** The name of a code that the library gave. */
export function nameOf<Name extends string>(code: number, codes: Readonly<Record<Name, number>>): Name {
  return (Object.keys(codes) as Name[]).find((name) => codes[name] === code) as Name;
}

/** An option or a secret in a place that takes none would otherwise be dropped unseen. */
export function noMore(name: string, rest: readonly unknown[]): void {
  const extra = rest.find((value) => value !== undefined);
  if (extra !== undefined) throw new TypeError(`${name} has no place for its last argument, of type ${typeName(extra)}`);
}

/** A plain copy of an options object. A misspelt option would otherwise build another filter unseen. */
export function options<T extends object>(name: string, value: T, known: readonly (keyof T & string)[]): T {
  if (typeName(value) !== "Object") throw new TypeError(`${name} must be an object, not ${typeName(value)}`);
  const unknown = Object.keys(value).find((key) => !known.includes(key as keyof T & string));
  if (unknown !== undefined) throw new TypeError(`${name} has no option "${unknown}"; it takes ${known.join(", ")}`);
  return Object.fromEntries(known.map((key) => [key, value[key]])) as T;
}

/** Unlike `instanceof`, this knows the arrays of other frames and sandboxes. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === "Uint8Array";
}

/** A transferred or shrunken buffer makes its views look empty, and empty is a valid key. */
export function attached<T extends { readonly length: number; at(index: number): unknown }>(name: string, array: T): T {
  try {
    if (array.length === 0) array.at(0);
  } catch (cause) {
    throw new TypeError(`${name} is in a buffer that was transferred or shrunk`, { cause });
  }
  return array;
}

/** A view of fixed length, which runs none of the caller's code. */
export function bytes(name: string, value: unknown): Uint8Array {
  if (typeName(value) === "ArrayBuffer") return bytes(name, new Uint8Array(value as ArrayBuffer));
  if (!isBytes(value)) throw new TypeError(`${name} must be a Uint8Array or an ArrayBuffer, not ${typeName(value)}`);
  const { buffer, byteOffset, length } = attached(name, value);
  return new Uint8Array(buffer, byteOffset, length);
}
