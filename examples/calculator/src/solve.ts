// From the form to the core's plans. No size or rate is worked out here.

import { BloomwireError, Geometry, plan, textbook, type Sizing, type Textbook } from "bloomwire";

import { advise, type Advice } from "./advice.js";
import { attempt, ifPossible } from "./attempt.js";
import { DESIGNS, FIELDS, READERS, type Design, type Field, type Inputs } from "./inputs.js";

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

/** One filter that meets a request. */
export interface Plan {
  design: Design;
  request: Sizing;
  geometry: Geometry;
  /** The keys that the figures are for. An elastic filter has room for more. */
  keys: number;
  bytes: number;
  /** The expected rate with those keys, which for a scalable filter is its limit. */
  fullRate: number;
  bitsPerKey: number;
}

export interface Solution {
  chosen: Plan;
  kinds: { design: Design; result: Plan | Obstacle }[];
  textbook: TextbookPlan | undefined;
}

export interface Outcome {
  problems: Problems;
  /** Missing while a number cannot be read. */
  advice?: Advice;
  /** The one that the user picked, or else the advised kind. */
  design?: Design;
  solution?: Solution;
}

const MISSING: Problems = {
  keys: "Give the number of keys.",
  rate: "Give the false-positive rate.",
  bytes: "Give the memory.",
};

function obstacle({ code, message }: BloomwireError, { kind, keys, bytes, hashes }: Sizing): Obstacle {
  if ((kind === "scalable" || kind === "elastic") && bytes !== undefined) return { field: "kind", message: "It grows, so give keys and a rate." };
  if (code === "INVALID_CEILING") return { field: "maxKeys", message: "This cannot be below the keys." };
  if (code === "INVALID_GEOMETRY" && hashes !== undefined) {
    if (kind === "scalable" || kind === "static" || kind === "elastic") return { field: "hashes", message: "This kind picks its own hash count." };
    if (kind === "cuckoo") return { field: "hashes", message: "A cuckoo filter cannot have fingerprints of this many bits." };
    if (kind === "blocked" && ![4, 8, 16].includes(hashes)) return { field: "hashes", message: "Blocked takes 4, 8 or 16 hashes." };
  }
  if (code === "INVALID_GEOMETRY") return { field: "bytes", message: "Too little memory for this kind. A bare filter fits any size." };
  if (code === "TOO_LARGE") return { field: bytes === undefined ? "keys" : "bytes", message: "Too large for a filter of this kind." };
  if (code !== "RATE_UNREACHABLE") return { field: "kind", message };
  return keys === undefined
    ? { field: "rate", message: "Not even one key fits at this rate." }
    : { field: "rate", message: "64-bit hashes cannot give this rate for so many keys." };
}

/** The core's plan, or its refusal as an exception. */
export function planFor(design: Design, request: Sizing): Plan {
  const geometry = plan(request);
  const keys = design === "elastic" ? (request.keys ?? 1) : geometry.capacity;
  const bytes = design === "bare" ? geometry.cells / 8 : design === "elastic" ? geometry.bytesAt(keys) : geometry.bytes;
  // A window's oldest generation is full just before it is cleared.
  const fullRate = design === "scalable" ? geometry.rate : geometry.rateAt(keys * (design === "window" ? 2 : 1));
  return { design, request, geometry, keys, bytes, fullRate, bitsPerKey: (8 * bytes) / keys };
}

function textbookPlan({ capacity: keys, rate }: Geometry): TextbookPlan | undefined {
  const size = ifPossible(() => textbook(keys, rate));
  if (!size) return undefined;
  const geometry = size.hashes > 64 ? undefined : ifPossible(() => new Geometry({ kind: "classic", cells: size.bits, hashes: size.hashes }));
  return { ...size, keys, rate, expectedRate: geometry?.rateAt(keys) };
}

export function solve({ text, unknown, answers }: Inputs): Outcome {
  const problems: Problems = {};
  const given: Omit<Sizing, "kind"> & { kind?: Design } = {};
  for (const field of FIELDS.filter((field) => field !== unknown)) {
    const value = text[field].trim() ? attempt(() => READERS[field](text[field])) : undefined;
    if (value instanceof Error) problems[field] = value.message;
    else if (value !== undefined) Object.assign(given, { [field]: value });
    else if (field in MISSING) problems[field] = MISSING[field];
  }
  if (Object.keys(problems).length > 0) return { problems };

  const { kind, maxKeys, ...numbers } = given;
  const removable = answers["keys-leave"] === "removed";
  function tryPlan(design: Design): Plan | Obstacle {
    const own = design === "elastic" ? { ...(maxKeys && { maxKeys }), ...(removable && { removable }) } : {};
    const request = design === "bare" ? { ...numbers, bare: true } : { ...numbers, kind: design, ...own };
    const result = attempt(() => planFor(design, request));
    return result instanceof Error ? obstacle(result as BloomwireError, request) : result;
  }

  const advice = advise(answers, numbers);
  const design = kind ?? advice.kind;
  const chosen = tryPlan(design);
  if ("field" in chosen) return { problems: { [chosen.field]: chosen.message }, advice, design };
  const kinds = DESIGNS.map((one) => ({ design: one, result: tryPlan(one) }));
  const classic = ifPossible(() => plan({ ...numbers, kind: "classic" })) ?? chosen.geometry;
  return { solution: { chosen, kinds, textbook: textbookPlan(classic) }, problems, advice, design };
}
