// The questions that choose a kind. The core answers them, as it does for `bloomwire plan`.

import type { Kind } from "bloomwire";

// The advice is no part of the package's API, so this reaches past its entry point.
import { c, textAt } from "../../../bindings/js/dist/abi.js";

/** Each is named like its flag of `bloomwire plan`, and has its answers in the core's order. */
export const QUESTIONS = {
  "keys-are": ["Are the keys all known?", { counted: "Only their number", known: "Yes, a fixed list", unbounded: "Not even their number" }],
  "keys-leave": ["Do keys leave?", { never: "Never", removed: "They are removed", time: "After a time", count: "After so many inserts" }],
  "runs-on": ["Where does it run?", { server: "A server or desktop", device: "A microcontroller", flash: "From external flash" }],
} as const;

export type Question = keyof typeof QUESTIONS;
export const QUESTION_NAMES = Object.keys(QUESTIONS) as Question[];

export function advise(answers: Record<Question, string>, rate: number): { kind: Kind; why: string } {
  const index = (question: Question): number => Math.max(0, Object.keys(QUESTIONS[question][1]).indexOf(answers[question]));
  const text = (why: number): string => textAt(c.bloomwire_wasm_advice(index("keys-are"), index("keys-leave"), index("runs-on"), rate, why));
  return { kind: text(0) as Kind, why: text(1) };
}
