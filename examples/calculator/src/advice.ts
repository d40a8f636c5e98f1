// The questions that choose a kind. The core answers them, as it does for `bloomwire plan`.

import type { Kind, Sizing } from "bloomwire";

// The advice is no part of the package's API, so this reaches past its entry point.
import { c, textAt } from "../../../bindings/js/dist/abi.js";

type Answers = Record<string, [label: string, example: string]>;

/** Each is named like its flag of `bloomwire plan`, and has its answers in the core's order. */
export const QUESTIONS: Record<"keys-are" | "keys-leave" | "runs-on", [asked: string, answers: Answers]> = {
  "keys-are": ["What do you know about the keys?", {
    counted: ["About how many will come", "the ids of a million users"],
    known: ["I have the whole list", "a blocklist that ships with a product"],
    unbounded: ["Not even their number", "the URLs that a crawler will meet"],
  }],
  "keys-leave": ["Do keys leave?", {
    never: ["Never", "passwords that have leaked"],
    removed: ["I remove them", "sessions that end at logout"],
    time: ["After a time", "the events of the last 24 hours"],
    count: ["After so many newer keys", "the last 256 packets"],
  }],
  "runs-on": ["Where does it run?", {
    server: ["A server or desktop", "a web service or a database"],
    device: ["A microcontroller", "a sensor with 16 KiB of RAM"],
    flash: ["From external flash", "a door lock with its list on an SPI chip"],
  }],
};

export type Question = keyof typeof QUESTIONS;
export const QUESTION_NAMES = Object.keys(QUESTIONS) as Question[];

export interface Advice {
  kind: Kind;
  why: string;
}

/** The place of an answer among its question's. One that is missing or unknown counts as the first. */
export function placeOf(question: Question, answer: string): number {
  return Math.max(0, Object.keys(QUESTIONS[question][1]).indexOf(answer));
}

export function advise(answers: Record<Question, string>, { keys = 0, rate = 0, bytes = 0, hashes = 0 }: Sizing): Advice {
  const place = (question: Question): number => placeOf(question, answers[question]);
  const text = (why: number): string => textAt(c.bloomwire_wasm_advice(place("keys-are"), place("keys-leave"), place("runs-on"), keys, rate, bytes, hashes, why));
  return { kind: text(0) as Kind, why: text(1) };
}
