// From the form to the core's plans. No size or rate is worked out here.

import { BloomwireError, Geometry, KINDS, plan, textbook, type Kind, type Sizing, type Textbook } from "bloomwire";

import { attempt, ifPossible } from "./attempt.js";
import { FIELDS, READERS, type Field, type Inputs } from "./inputs.js";

export type Problems = Partial<Record<Field, string>>;

/** Why a request fails, and the field to blame. */
export interface Obstacle {
  field: Field;
  message: string;
}

export interface TextbookPlan extends Textbook {
  keys: number;
  rate: number;
  /** What the core expects of a classic filter of this size. */
  expectedRate: number | undefined;
}

export interface Solution {
  request: Sizing;
  chosen: Geometry;
  kinds: { kind: Kind; result: Geometry | Obstacle }[];
  textbook: TextbookPlan | undefined;
}

const MISSING: Problems = {
  keys: "Give the number of keys.",
  rate: "Give the false-positive rate.",
  bytes: "Give the memory.",
};

function obstacle({ code, message }: BloomwireError, { kind, keys, bytes, hashes }: Sizing): Obstacle {
  if (kind === "scalable" && bytes !== undefined) return { field: "kind", message: "Scalable needs keys and a rate." };
  if (code === "INVALID_GEOMETRY" && hashes !== undefined) {
    if (kind === "scalable" || kind === "static") return { field: "hashes", message: `A ${kind} filter picks its own hash count.` };
    if (kind === "cuckoo") return { field: "hashes", message: "A cuckoo filter cannot have fingerprints of this many bits." };
    if (kind === "blocked" && ![4, 8, 16].includes(hashes)) return { field: "hashes", message: "Blocked takes 4, 8 or 16 hashes." };
  }
  if (code === "INVALID_GEOMETRY") return { field: "bytes", message: "Too little memory for this kind." };
  if (code === "TOO_LARGE") return { field: bytes === undefined ? "keys" : "bytes", message: "Too large for a filter of this kind." };
  if (code !== "RATE_UNREACHABLE") return { field: "kind", message };
  return keys === undefined
    ? { field: "rate", message: "Not even one key fits at this rate." }
    : { field: "rate", message: "64-bit hashes cannot give this rate for so many keys." };
}

function tryPlan(request: Sizing): Geometry | Obstacle {
  const result = attempt(() => plan(request));
  return result instanceof Error ? obstacle(result as BloomwireError, request) : result;
}

function textbookPlan({ capacity: keys, rate }: Geometry): TextbookPlan | undefined {
  const size = ifPossible(() => textbook(keys, rate));
  if (!size) return undefined;
  const geometry = size.hashes > 64 ? undefined : ifPossible(() => new Geometry({ kind: "classic", cells: size.bits, hashes: size.hashes }));
  return { ...size, keys, rate, expectedRate: geometry?.rateAt(keys) };
}

export function solve({ text, unknown }: Inputs): { solution?: Solution; problems: Problems } {
  const problems: Problems = {};
  const request: Sizing = {};
  for (const field of FIELDS.filter((field) => field !== unknown)) {
    const value = text[field].trim() ? attempt(() => READERS[field](text[field])) : undefined;
    if (value instanceof Error) problems[field] = value.message;
    else if (value !== undefined) Object.assign(request, { [field]: value });
    else if (field in MISSING) problems[field] = MISSING[field];
  }
  if (Object.keys(problems).length > 0) return { problems };

  const chosen = tryPlan(request);
  if (!(chosen instanceof Geometry)) return { problems: { [chosen.field]: chosen.message } };
  const kinds = KINDS.map((kind) => ({ kind, result: tryPlan({ ...request, kind }) }));
  const classic = ifPossible(() => plan({ ...request, kind: "classic" })) ?? chosen;
  return { solution: { request, chosen, kinds, textbook: textbookPlan(classic) }, problems };
}

/** The expected rate of a full filter, which for a scalable one is its limit. */
export function fullRate(geometry: Geometry): number {
  if (geometry.kind === "scalable") return geometry.rate;
  // A window's oldest generation is full just before it is cleared.
  return geometry.rateAt(geometry.capacity * (geometry.kind === "window" ? 2 : 1));
}

export function bitsPerKey(geometry: Geometry): number {
  return (8 * geometry.bytes) / geometry.capacity;
}
