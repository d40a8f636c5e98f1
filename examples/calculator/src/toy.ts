// A real filter, small enough to draw.

import { Filter } from "bloomwire";

export const TOY = { kind: "classic", cells: 128, hashes: 3 } as const;

export const FLOWERS = `rose tulip iris poppy daisy lotus lilac peony aster orchid violet dahlia jasmine crocus lily
  pansy zinnia azalea begonia camellia clover freesia fuchsia gardenia heather hibiscus hyacinth lavender lupin magnolia
  mallow marigold mimosa myrtle petunia phlox primrose saffron thistle verbena wisteria yarrow`.split(/\s+/);

export interface Toy {
  /** The bits that are set, in order. */
  bits: number[];
  rate: number;
  contains(word: string): boolean;
}

/** It is so small that the garbage collector can be left to free it. */
export function toy(words: readonly string[]): Toy {
  const filter = Filter.create(TOY);
  filter.insertBatch(words);
  const payload = filter.payload();
  const bits = Array.from({ length: TOY.cells }, (_, bit) => bit).filter((bit) => ((payload[bit >> 3] ?? 0) >> bit % 8) & 1);
  return { bits, rate: filter.estimatedRate(), contains: (word) => filter.contains(word) };
}

/** A word's bits are those that it sets in an empty filter. */
export function bitsOf(word: string): number[] {
  return toy([word]).bits;
}

/** A word that tests "maybe" and is none of `known`. */
export function falsePositive(filter: Toy, known: readonly string[]): string | undefined {
  for (let round = 0; round < 10_000; round++) {
    const words = FLOWERS.map((flower) => (round ? flower + round : flower));
    const found = words.find((word) => filter.contains(word) && !known.includes(word));
    if (found) return found;
  }
  return undefined;
}
