// Keys of several parts.

/** An integer is the same key as its decimal text. */
export type Value = string | Uint8Array | number | bigint;

/** A key of several parts, which {@link tuple} makes. An array is a batch, so it cannot be one. */
export class Tuple {
  readonly parts: readonly Value[];

  /** @internal */
  constructor(parts: readonly Value[]) {
    if (parts.length === 0) throw new TypeError("a tuple needs at least one part");
    this.parts = parts;
  }

  toString(): string {
    return `(${this.parts.join(", ")})`;
  }
}

/** The key that has these parts. Their order and the borders between them count. */
export function tuple(...parts: Value[]): Tuple {
  return new Tuple(parts);
}
