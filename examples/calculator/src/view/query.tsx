import type { Filter, Kind } from "bloomwire";
import type { VNode } from "preact";
import { useState } from "preact/hooks";

import { attempt } from "../attempt.js";
import { showCount } from "../show.js";
import { readKey } from "../stored.js";
import { VERBATIM } from "./controls.js";

const MOST_KEYS = 1000;
/** These kinds forget, so their "absent" does not mean "never added". */
const ABSENT: Partial<Record<Kind, string>> = { window: "not in the window", timed: "not there, or expired" };
const SPELLINGS = { text: "Keys", hex: "Keys in hex", int: "Integer keys", domain: "Domains", ip: "Addresses" };

function Answer({ filter, line }: { filter: Filter; line: string }): VNode {
  const { keyType } = filter.hasher;
  const answer = attempt(() => filter.contains(readKey(line, keyType)));
  const [tone, verdict] = answer instanceof Error ? ["false", answer.message] : answer ? ["maybe", "maybe"] : ["absent", ABSENT[filter.geometry.kind] ?? "definitely absent"];
  const padded = keyType === "text" && /^[\s\u200b]|[\s\u200b]$/.test(line.replace(/^\ufeff/, ""));
  return (
    <li class={`verdict ${tone}`}>
      <bdi>{line}</bdi> <strong>{verdict}</strong>
      {padded && <small>The white space around it is part of the key.</small>}
    </li>
  );
}

export function Query({ filter }: { filter: Filter }): VNode {
  const [text, setText] = useState("");
  const { keyType } = filter.hasher;
  const lines = text.split("\n").filter((line) => (keyType === "text" ? line : line.trim()));
  return (
    <div class="stack">
      <div class="field">
        <label for="query">{SPELLINGS[keyType]} to ask about, one on each line</label>
        <textarea id="query" rows={4} {...VERBATIM} value={text} onInput={(event) => setText(event.currentTarget.value)} />
      </div>
      <div id="answers" aria-live="polite">
        {lines.length > MOST_KEYS ? (
          <p class="note problem">This page takes {showCount(MOST_KEYS)} keys at a time. Use bloomwire query for more.</p>
        ) : (
          <ul>{lines.map((line) => <Answer filter={filter} line={line} />)}</ul>
        )}
      </div>
    </div>
  );
}
