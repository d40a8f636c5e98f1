// What is typed in the form, and its place in the URL.

import { KINDS, type Kind } from "bloomwire";

import { ifPossible, Unreadable } from "./attempt.js";
import { readBytes, readCount, readHashes, readRate } from "./numbers.js";

/** Any two of these decide the third. */
export const QUANTITIES = ["keys", "rate", "bytes"] as const;
export type Quantity = (typeof QUANTITIES)[number];
export type Field = Quantity | "hashes" | "kind";

export interface Inputs {
  text: Record<Field, string>;
  /** The quantity to solve for, whose text is empty. */
  unknown: Quantity;
  /** The quantity that was typed in last. */
  latest: Quantity;
}

function readKind(text: string): Kind {
  const kind = KINDS.find((name) => name === text);
  if (!kind) throw new Unreadable("Choose one of the kinds.");
  return kind;
}

export const READERS = { keys: readCount, rate: readRate, bytes: readBytes, hashes: readHashes, kind: readKind };
export const FIELDS = Object.keys(READERS) as Field[];

const URL_NAMES: Record<Field, string> = { keys: "n", rate: "p", bytes: "bytes", hashes: "k", kind: "kind" };

export function fromFragment(fragment: string): Inputs {
  const given = new URLSearchParams(fragment.slice(1));
  const text = Object.fromEntries(FIELDS.map((field) => [field, given.get(URL_NAMES[field]) ?? ""])) as Inputs["text"];
  text.kind = text.kind.toLowerCase();
  if (!text.keys && !text.bytes) text.keys = "1,000,000";
  if (!text.rate && !(text.keys && text.bytes)) text.rate = "1%";
  const unknown = QUANTITIES.find((quantity) => !text[quantity]) ?? "bytes";
  return { text: { ...text, [unknown]: "" }, unknown, latest: "keys" };
}

export function toFragment({ text }: Inputs): string {
  const pairs = FIELDS.filter((field) => text[field].trim()).map((field) => [
    URL_NAMES[field],
    String(ifPossible(() => READERS[field](text[field])) ?? text[field]),
  ]);
  return `#${new URLSearchParams(pairs)}`;
}

/** Typing in the unknown makes another quantity the unknown: an empty one, or else the older. */
export function withText(inputs: Inputs, field: Field, value: string): Inputs {
  const text = { ...inputs.text, [field]: value };
  if (field === "hashes" || field === "kind") return { ...inputs, text };
  if (field !== inputs.unknown) return { ...inputs, text, latest: field };
  const others = QUANTITIES.filter((other) => other !== field);
  const unknown = others.find((other) => !text[other].trim()) ?? (others.findLast((other) => other !== inputs.latest) as Quantity);
  return { text: { ...text, [unknown]: "" }, unknown, latest: field };
}

/** Solves for another quantity. The one that was unknown keeps its `answer`. */
export function withUnknown(inputs: Inputs, unknown: Quantity, answer: string): Inputs {
  return { ...inputs, text: { ...inputs.text, [inputs.unknown]: answer, [unknown]: "" }, unknown };
}
