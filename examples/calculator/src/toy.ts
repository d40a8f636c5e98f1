// Real filters, small enough to draw.

import { Filter, plan, type GeometryFields } from "bloomwire";

export const FLOWERS = `rose tulip iris poppy daisy lotus lilac peony aster orchid violet dahlia jasmine crocus lily
  pansy zinnia azalea begonia camellia clover freesia fuchsia gardenia heather hibiscus hyacinth lavender lupin magnolia
  mallow marigold mimosa myrtle petunia phlox primrose saffron thistle verbena wisteria yarrow`.split(/\s+/);

interface Design {
  lead: string;
  /** None for a filter that is built from all its words. */
  geometry?: GeometryFields;
  /** The bytes before those that are drawn. */
  record: number;
  /** What has happened to a word that was added and tests absent. */
  gone?: string;
}

const RING = { cells: 64, hashes: 3, generations: 2, capacity: 8 };
const DURATION = 2;

export const TOYS = {
  classic: {
    lead: "A real filter of 128 bits. Each word sets 3 of them, and a question looks at the same 3.",
    geometry: { kind: "classic", cells: 128, hashes: 3 },
    record: 0,
  },
  static: {
    lead: "The bits solve one equation for each word, so they are all worked out anew when the list changes. A quarter of other words fit by chance.",
    record: 32,
  },
  cuckoo: {
    lead: "Each word leaves a short fingerprint in one of four slots, and may move others aside. Removing the word takes it out again.",
    geometry: plan({ kind: "cuckoo", keys: 16, rate: 0.03 }),
    record: 64,
    gone: "was removed",
  },
  window: {
    lead: "Two generations of 64 bits. After every 8 words the older is cleared, so the last 8 are always there.",
    geometry: { kind: "window", ...RING },
    record: 64,
    gone: "has left the window",
  },
  timed: {
    lead: `Two generations of 64 bits. Every ${DURATION} minutes the older is cleared, so a word stays for at least ${DURATION}.`,
    geometry: { kind: "timed", ...RING },
    record: 64,
    gone: "has expired",
  },
} satisfies Record<string, Design>;

export type ToyKind = keyof typeof TOYS;

/** Something that was done to a toy. */
export type Step = { add: string } | { remove: string } | "wait";

export interface Toy extends Design {
  size: number;
  /** The bits that are set, in order. */
  bits: number[];
  rate: number;
  minutes: number;
  /** The words that were ever added. */
  words: string[];
  /** Those of them that were not removed since, and that the filter has not forgotten. */
  held: string[];
  contains(word: string): boolean;
}

/** It is so small that the garbage collector can be left to free it. A full one throws. */
export function toy(kind: ToyKind, steps: readonly Step[]): Toy {
  const design: Design = TOYS[kind];
  const words = [...new Set(steps.flatMap((step) => (step !== "wait" && "add" in step ? [step.add] : [])))];
  const filter = design.geometry ? Filter.create(design.geometry) : Filter.buildStatic(words, 0.25);
  const held = new Set<string>();
  let minutes = 0;
  if (kind === "timed") filter.startClock(DURATION, minutes);
  for (const step of steps) {
    if (step === "wait") {
      if (kind === "timed") filter.advance(++minutes);
    } else if ("remove" in step) {
      if (kind === "cuckoo" && held.delete(step.remove)) filter.remove(step.remove);
    } else {
      // A cuckoo filter would keep a second copy.
      if (design.geometry && !(kind === "cuckoo" && held.has(step.add))) filter.insert(step.add);
      held.add(step.add);
    }
  }
  const drawn = filter.payload().subarray(design.record);
  const size = 8 * drawn.length;
  const bits = Array.from({ length: size }, (_, bit) => bit).filter((bit) => ((drawn[bit >> 3] ?? 0) >> bit % 8) & 1);
  return { ...design, size, bits, rate: filter.estimatedRate(), minutes, words, held: [...held].filter((word) => filter.contains(word)), contains: (word) => filter.contains(word) };
}

/** The bits that a question looks at, where they are the word's own: those that it sets in an empty filter. */
export function bitsOf(kind: ToyKind, word: string): number[] {
  if (kind === "static" || kind === "cuckoo") return [];
  const { bits } = toy(kind, [{ add: word }]);
  return kind === "classic" ? bits : [...bits, ...bits.map((bit) => bit + RING.cells)];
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
