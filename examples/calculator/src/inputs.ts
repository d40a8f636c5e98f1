// What is typed in the form, and its place in the URL.

import { KINDS, type Kind } from "bloomwire";

import { QUESTION_NAMES, type Question } from "./advice.js";
import { ifPossible, Unreadable } from "./attempt.js";
import { readBytes, readCount, readHashes, readRate } from "./numbers.js";

/** Any two of these decide the third. */
export const QUANTITIES = ["keys", "rate", "bytes"] as const;
export type Quantity = (typeof QUANTITIES)[number];
export type Field = Quantity | "hashes" | "maxKeys" | "kind";

/** A kind, or "bare": a classic filter that is sized to the byte, to be sent with no header. */
export type Design = Kind | "bare";
export const DESIGNS: readonly Design[] = [...KINDS, "bare"];

function isQuantity(field: Field): field is Quantity {
  return (QUANTITIES as readonly Field[]).includes(field);
}

export interface Inputs {
  text: Record<Field, string>;
  /** The quantity to solve for, whose text is empty. */
  unknown: Quantity;
  /** The quantity that was typed in last. */
  latest: Quantity;
  /** What was last typed for each quantity, even if it has been solved for since. */
  typed: Partial<Record<Quantity, string>>;
  /** Whether the others were changed after the unknown was set aside, so that its typed text is stale. */
  edited: boolean;
  answers: Record<Question, string>;
}

function readKind(text: string): Design {
  const kind = DESIGNS.find((name) => name === text);
  if (!kind) throw new Unreadable("Choose one of the kinds.");
  return kind;
}

export const READERS = { keys: readCount, rate: readRate, bytes: readBytes, hashes: readHashes, maxKeys: readCount, kind: readKind };
export const FIELDS = Object.keys(READERS) as Field[];

const URL_NAMES: Record<Field, string> = { keys: "n", rate: "p", bytes: "bytes", hashes: "k", maxKeys: "max", kind: "kind" };

export function fromFragment(fragment: string): Inputs {
  const given = new URLSearchParams(fragment.slice(1));
  const text = Object.fromEntries(FIELDS.map((field) => [field, given.get(URL_NAMES[field]) ?? ""])) as Inputs["text"];
  text.kind = text.kind.toLowerCase();
  // A quantity that the link names is kept, even if it is empty.
  const named = new Set(QUANTITIES.filter((quantity) => given.has(URL_NAMES[quantity])));
  for (const [quantity, usual] of [["keys", "1,000,000"], ["rate", "1%"]] as const) {
    if (named.size >= 2 || named.has(quantity) || (quantity === "keys" && named.has("bytes"))) continue;
    named.add(quantity);
    text[quantity] = usual;
  }
  const unknown = QUANTITIES.find((quantity) => !named.has(quantity)) ?? "bytes";
  const answers = Object.fromEntries(QUESTION_NAMES.map((question) => [question, given.get(question) ?? ""])) as Inputs["answers"];
  const typed = { keys: text.keys, rate: text.rate, bytes: text.bytes };
  return { text: { ...text, [unknown]: "" }, unknown, latest: "keys", typed, edited: false, answers };
}

export function toFragment({ text, unknown, answers }: Inputs): string {
  const kept = (field: Field): boolean => (isQuantity(field) ? field !== unknown : text[field].trim() !== "");
  const pairs = FIELDS.filter(kept).map((field) => [
    URL_NAMES[field],
    String(ifPossible(() => READERS[field](text[field])) ?? text[field]),
  ]);
  return `#${new URLSearchParams([...pairs, ...Object.entries(answers).filter(([, answer]) => answer)])}`;
}

/** Typing in the unknown makes another quantity the unknown: an empty one, or else the older. */
export function withText(inputs: Inputs, field: Field, value: string): Inputs {
  const text = { ...inputs.text, [field]: value };
  if (!isQuantity(field)) return { ...inputs, text, edited: true };
  const typed = { ...inputs.typed, [field]: value };
  if (field !== inputs.unknown) return { ...inputs, text, typed, latest: field, edited: inputs.edited || field !== inputs.latest };
  const others = QUANTITIES.filter((other) => other !== field);
  const unknown = others.find((other) => !text[other].trim()) ?? (others.findLast((other) => other !== inputs.latest) as Quantity);
  return { ...inputs, text: { ...text, [unknown]: "" }, unknown, latest: field, typed, edited: false };
}

/** Solves for another quantity. The one that was unknown gets its typed text back, or if that is stale its exact `answer`. */
export function withUnknown(inputs: Inputs, unknown: Quantity, answer: string): Inputs {
  const restored = (!inputs.edited || !answer ? inputs.typed[inputs.unknown] : "") || answer;
  return { ...inputs, text: { ...inputs.text, [inputs.unknown]: restored, [unknown]: "" }, unknown, latest: unknown, edited: false };
}
