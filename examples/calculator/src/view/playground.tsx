import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";

import { attempt } from "../attempt.js";
import { showRate } from "../show.js";
import { bitsOf, falsePositive, FLOWERS, toy, TOYS, type Step, type Toy, type ToyKind } from "../toy.js";
import { Choice, Section, VERBATIM } from "./controls.js";

const MOST_WORDS = 200;
const list = new Intl.ListFormat("en-GB");

/** One word on each line, or if there is just one line, between its commas. */
function wordsIn(text: string): string[] {
  const words = text.toWellFormed().normalize().split(/[\r\n]/.test(text) ? /[\r\n]/ : ",").map((word) => word.trim());
  return [...new Set(words)].filter(Boolean);
}

function namedBits(bits: number[]): string {
  return `${bits.length === 1 ? "Bit" : "Bits"} ${list.format(bits.map(String))} ${bits.length === 1 ? "is" : "are"}`;
}

const adding = (words: string[]): Step[] => words.map((add) => ({ add }));

function Verdict({ kind, word, filter }: { kind: ToyKind; word: string; filter: Toy }): VNode {
  const [bits, { words, held, gone }] = [bitsOf(kind, word), filter];
  const say = (tone: string, verdict: string, reason: string): VNode => (
    <p class={`verdict ${tone}`}>
      <strong>
        “<bdi>{word}</bdi>”: {verdict}
      </strong>{" "}
      {reason}
    </p>
  );
  if (!filter.contains(word) && words.includes(word)) {
    return say("absent", gone ?? "absent", kind === "cuckoo" ? "Its fingerprint is gone." : "You did add it, but this kind does not keep a word for ever.");
  }
  if (kind !== "classic") {
    if (!filter.contains(word)) return say("absent", gone && kind !== "cuckoo" ? "not there now" : "definitely absent", "You never added it.");
    if (held.includes(word)) return say("maybe", "maybe", "You did add it, but the filter cannot know that.");
    return say("false", "maybe, and that is a false positive", "The other words’ bits fit it by chance.");
  }
  if (!filter.contains(word)) {
    const clear = bits.filter((bit) => !filter.bits.includes(bit));
    return say("absent", "definitely absent", `${namedBits(clear)} clear, and adding it would have set ${clear.length === 1 ? "that" : "them"}.`);
  }
  if (words.includes(word)) return say("maybe", "maybe", `${namedBits(bits)} set. You did add it, but the filter cannot know that.`);
  const culprits = new Set(bits.map((bit) => words.find((other) => bitsOf(kind, other).includes(bit))));
  const blame = list.format(Array.from(culprits, (other) => `“${other}”`));
  return say("false", "maybe, and that is a false positive", `You never added it. ${namedBits(bits)} set by ${blame}.`);
}

export function Playground(): VNode {
  const [kind, setKind] = useState<ToyKind>("classic");
  const [steps, setSteps] = useState(adding(FLOWERS.slice(0, 12)));
  const [draft, setDraft] = useState("");
  const [question, setQuestion] = useState("fern");
  const [fresh, setFresh] = useState<string[]>([]);
  const [problem, setProblem] = useState("");
  const filter = useMemo(() => toy(kind, steps), [kind, steps]);
  const { words, held } = filter;
  const asked = wordsIn(question).slice(0, MOST_WORDS);
  const lit = new Set([...asked, ...fresh].flatMap((word) => bitsOf(kind, word)));

  function show(next: { question?: string; fresh?: string[]; problem?: string }): void {
    setQuestion(next.question ?? "");
    setFresh(next.fresh ?? []);
    setProblem(next.problem ?? "");
  }

  /** Goes on to `next`, unless that kind of filter refuses it. */
  function take(nextKind: ToyKind, next: Step[]): boolean {
    const result = attempt(() => toy(nextKind, next));
    if (result instanceof Error) setProblem(`Nothing changed: the ${nextKind} filter has no room for so many words.`);
    else if (result.words.length > MOST_WORDS) setProblem(`The playground takes up to ${MOST_WORDS} words.`);
    else {
      setKind(nextKind);
      setSteps(next);
      setFresh([]);
      setProblem("");
      return true;
    }
    return false;
  }

  function add(event: Event): void {
    event.preventDefault();
    if (!take(kind, [...steps, ...adding(wordsIn(draft).slice(0, MOST_WORDS + 1))])) return;
    setDraft("");
    show({ fresh: wordsIn(draft) });
  }

  function fool(): void {
    const word = falsePositive(filter, [...words, ...asked]);
    show(word ? { question: word } : { problem: "None turned up. Add more words first." });
  }

  function clear(): void {
    setSteps([]);
    show({});
  }

  return (
    <Section id="playground" title="Watch one work" lead={filter.lead}>
      <div class="card playground">
        <div>
          <Choice legend="Kind of toy" options={Object.keys(TOYS).map((name) => [name as ToyKind, name] as const)} value={kind} onChange={(next) => take(next, steps)} />
          <div class="bits" role="img" aria-label={`${filter.bits.length} of ${filter.size} bits are set`}>
            {Array.from({ length: filter.size }, (_, bit) => (
              <span class={`${filter.bits.includes(bit) ? "set" : ""} ${lit.has(bit) ? "lit" : ""}`}>{lit.has(bit) && bit}</span>
            ))}
          </div>
          <p class="legend note" aria-hidden="true">
            <i class="set" /> set <i class="set lit" /> picked, set <i class="lit" /> picked, clear
          </p>
          <p id="fill" class="note">
            {held.length} {held.length === 1 ? "word" : "words"} · {filter.bits.length} bits set · {showRate(filter.rate, 2)} false positives{kind === "timed" && ` · minute ${filter.minutes}`}
          </p>
        </div>
        <div class="stack">
          <form class="field" onSubmit={add}>
            <label for="add">Add words, with commas between or one on each line</label>
            <div class="row">
              <textarea id="add" rows={1} onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && add(event)} {...VERBATIM} value={draft} onInput={(event) => setDraft(event.currentTarget.value)} />
              <button class="button primary">Add</button>
            </div>
          </form>
          <div class="field">
            <label for="ask">Ask for a word</label>
            <textarea id="ask" rows={1} {...VERBATIM} value={question} onInput={(event) => show({ question: event.currentTarget.value })} />
          </div>
          <div id="verdicts" aria-live="polite">
            {problem && <p class="note problem">{problem}</p>}
            {fresh.length > 0 && <p class="verdict"><strong>Added</strong> {kind === "classic" ? `${namedBits(toy(kind, adding(fresh)).bits)} now set.` : list.format(fresh.map((word) => `“${word}”`))}</p>}
            {asked.map((word) => <Verdict kind={kind} word={word} filter={filter} />)}
          </div>
          <div class="chips">
            {words.map((word) => (
              <button class={held.includes(word) ? "" : "gone"} aria-pressed={asked.includes(word) || fresh.includes(word)} onClick={() => show({ question: word })}>{word}</button>
            ))}
          </div>
          <div class="row">
            <button class="button" onClick={fool}>Find a false positive</button>
            {kind === "cuckoo" && (
              <button class="button" disabled={!asked.some((word) => held.includes(word))} onClick={() => take(kind, [...steps, ...asked.map((remove) => ({ remove }))])}>
                Remove the asked word
              </button>
            )}
            {kind === "timed" && <button class="button" onClick={() => take(kind, [...steps, "wait"])}>Wait a minute</button>}
            <button class="button" onClick={clear}>Empty the filter</button>
          </div>
        </div>
      </div>
    </Section>
  );
}
