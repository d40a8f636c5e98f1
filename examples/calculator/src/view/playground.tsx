import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";

import { showRate } from "../show.js";
import { bitsOf, falsePositive, FLOWERS, toy, TOY, type Toy } from "../toy.js";
import { Section, VERBATIM } from "./controls.js";

const MOST_WORDS = 200;
const list = new Intl.ListFormat("en-GB");

function wordsIn(text: string): string[] {
  const words = text.toWellFormed().normalize().split(",").map((word) => word.trim());
  return [...new Set(words)].filter(Boolean);
}

function namedBits(bits: number[]): string {
  return `${bits.length === 1 ? "Bit" : "Bits"} ${list.format(bits.map(String))} ${bits.length === 1 ? "is" : "are"}`;
}

function Verdict({ word, words, filter }: { word: string; words: string[]; filter: Toy }): VNode {
  const bits = bitsOf(word);
  const say = (tone: string, verdict: string, reason: string): VNode => (
    <p class={`verdict ${tone}`}>
      <strong>
        “<bdi>{word}</bdi>”: {verdict}
      </strong>{" "}
      {reason}
    </p>
  );
  if (!filter.contains(word)) {
    const clear = bits.filter((bit) => !filter.bits.includes(bit));
    return say("absent", "definitely absent", `${namedBits(clear)} clear, and adding it would have set ${clear.length === 1 ? "that" : "them"}.`);
  }
  if (words.includes(word)) return say("maybe", "maybe", `${namedBits(bits)} set. You did add it, but the filter cannot know that.`);
  const culprits = new Set(bits.map((bit) => words.find((other) => bitsOf(other).includes(bit))));
  const blame = list.format(Array.from(culprits, (other) => `“${other}”`));
  return say("false", "maybe, and that is a false positive", `You never added it. ${namedBits(bits)} set by ${blame}.`);
}

export function Playground(): VNode {
  const [words, setWords] = useState(FLOWERS.slice(0, 12));
  const [draft, setDraft] = useState("");
  const [question, setQuestion] = useState("fern");
  const [fresh, setFresh] = useState<string[]>([]);
  const [problem, setProblem] = useState("");
  const filter = useMemo(() => toy(words), [words]);
  const asked = wordsIn(question).slice(0, MOST_WORDS);
  const lit = new Set([...asked, ...fresh].flatMap(bitsOf));

  function show(next: { question?: string; fresh?: string[]; problem?: string }): void {
    setQuestion(next.question ?? "");
    setFresh(next.fresh ?? []);
    setProblem(next.problem ?? "");
  }

  function add(event: Event): void {
    event.preventDefault();
    const all = [...new Set([...words, ...wordsIn(draft)])];
    if (all.length > MOST_WORDS) return setProblem(`The playground takes up to ${MOST_WORDS} words.`);
    setWords(all);
    setDraft("");
    show({ fresh: wordsIn(draft) });
  }

  function fool(): void {
    const word = falsePositive(filter, [...words, ...asked]);
    show(word ? { question: word } : { problem: "None turned up. Add more words first." });
  }

  function clear(): void {
    setWords([]);
    show({});
  }

  return (
    <Section id="playground" title="Watch one work" lead={`A real filter of ${TOY.cells} bits. Each word sets ${TOY.hashes} of them, and a question looks at the same ${TOY.hashes}.`}>
      <div class="card playground">
        <div>
          <div class="bits" role="img" aria-label={`${filter.bits.length} of ${TOY.cells} bits are set`}>
            {Array.from({ length: TOY.cells }, (_, bit) => (
              <span class={`${filter.bits.includes(bit) ? "set" : ""} ${lit.has(bit) ? "lit" : ""}`}>{lit.has(bit) && bit}</span>
            ))}
          </div>
          <p class="legend note" aria-hidden="true">
            <i class="set" /> set <i class="set lit" /> picked, set <i class="lit" /> picked, clear
          </p>
          <p id="fill" class="note">
            {words.length} {words.length === 1 ? "word" : "words"} · {filter.bits.length} bits set · {showRate(filter.rate, 2)} false positives
          </p>
        </div>
        <div class="stack">
          <form class="field" onSubmit={add}>
            <label for="add">Add words, with commas between</label>
            <div class="row">
              <input id="add" type="text" {...VERBATIM} value={draft} onInput={(event) => setDraft(event.currentTarget.value)} />
              <button class="button primary">Add</button>
            </div>
          </form>
          <div class="field">
            <label for="ask">Ask for a word</label>
            <input id="ask" type="text" {...VERBATIM} value={question} onInput={(event) => show({ question: event.currentTarget.value })} />
          </div>
          <div id="verdicts" aria-live="polite">
            {problem && <p class="note problem">{problem}</p>}
            {fresh.length > 0 && <p class="verdict"><strong>Added</strong> {namedBits(toy(fresh).bits)} now set.</p>}
            {asked.map((word) => <Verdict word={word} words={words} filter={filter} />)}
          </div>
          <div class="chips">
            {words.map((word) => (
              <button aria-pressed={asked.includes(word) || fresh.includes(word)} onClick={() => show({ question: word })}>{word}</button>
            ))}
          </div>
          <div class="row">
            <button class="button" onClick={fool}>Find a false positive</button>
            <button class="button" onClick={clear}>Empty the filter</button>
          </div>
        </div>
      </div>
    </Section>
  );
}
