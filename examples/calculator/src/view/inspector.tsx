// Opens a filter file that is chosen, or dropped anywhere on the page.

import { BloomwireError, Filter } from "bloomwire";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { attempt } from "../attempt.js";
import { showBytes } from "../show.js";
import { facts, readSecret, stampOf } from "../stored.js";
import { Section, VERBATIM } from "./controls.js";
import { Query } from "./query.js";

const MOST_BYTES = 2 ** 30;

type Opened = { name: string; filter?: Filter; known?: ReturnType<typeof facts>; problem?: string; locked?: ArrayBuffer };

function open(name: string, bytes: ArrayBuffer, secret?: Uint8Array): Opened {
  const result = attempt(() => Filter.fromBytes(bytes, secret));
  if (result instanceof Filter) return { name, filter: result, known: facts(result, stampOf(new Uint8Array(bytes), result)) };
  const { code, message } = result as BloomwireError;
  if (code === "SECRET_REQUIRED") return { name, locked: bytes };
  if (code === "WRONG_SECRET") return { name, locked: bytes, problem: message };
  const advice = ". Unpack it if it is compressed. For a list of keys, or another system’s filter, use the bloomwire command";
  return { name, problem: message + (code === "NOT_A_FILTER" ? advice : "") };
}

async function read(files: File[]): Promise<Opened> {
  const [file] = files;
  if (!file || files.length > 1) return { name: `${files.length} files`, problem: "open one at a time" };
  const { name, size } = file;
  if (size > MOST_BYTES) return { name, problem: `it is ${showBytes(size)}, and this page opens up to 1 GiB. Use bloomwire info` };
  const bytes = await file.arrayBuffer().catch(() => undefined);
  return bytes ? open(name, bytes) : { name, problem: "the browser could not read it as a file" };
}

/** Calls `take` with files that are dropped on the page, and tells whether some hover over it. */
function useDrop(take: (files: File[]) => void): boolean {
  const [hovering, setHovering] = useState(false);
  useLayoutEffect(() => {
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        setHovering(type === "dragover");
        if (type === "drop") take([...event.dataTransfer.files]);
      });
    }
  }, []);
  return hovering;
}

export function Inspector(): VNode {
  const [opened, setOpened] = useState<Opened>();
  const [secret, setSecret] = useState("");
  const latest = useRef<File[]>([]);
  const { name = "", filter, known, problem, locked } = opened ?? {};
  useEffect(() => () => filter?.free(), [filter]);

  async function take(files: File[]): Promise<void> {
    latest.current = files;
    const result = await read(files);
    // A small file can overtake a large one that was dropped before it.
    if (latest.current !== files) return result.filter?.free();
    setOpened(result);
    setSecret("");
    document.getElementById("inspector")?.scrollIntoView();
  }

  function choose(input: HTMLInputElement): void {
    if (input.files?.length) void take([...input.files]);
    // So that choosing the same file again, once rebuilt, is a change.
    input.value = "";
  }

  function unlock(event: Event, file: ArrayBuffer): void {
    event.preventDefault();
    const bytes = readSecret(secret);
    setOpened(bytes ? open(name, file, bytes) : { name, locked: file, problem: "a secret is 32 hex digits" });
  }

  const hovering = useDrop(take);
  return (
    <Section id="inspector" title="Look inside a filter file" lead="See what it holds, and ask it about keys. The file stays on this device.">
      <label class={`dropzone ${hovering ? "hovering" : ""}`}>
        <input id="file" type="file" onChange={(event) => choose(event.currentTarget)} />
        <span><strong>Choose a filter file</strong>, or drop one anywhere on this page</span>
      </label>
      <p id="file-problem" class="note problem" role="alert">{problem && <><bdi>{name}</bdi>: {problem}.</>}</p>
      {locked && (
        <form class="card field" onSubmit={(event) => unlock(event, locked)}>
          <label for="secret"><bdi>{name}</bdi> needs its secret</label>
          <div class="row">
            <input id="secret" type="password" {...VERBATIM} value={secret} onInput={(event) => setSecret(event.currentTarget.value)} />
            <button class="button primary">Open</button>
          </div>
          <p class="note">32 hex digits. For a 16-byte file, <code>xxd -p</code> prints them.</p>
        </form>
      )}
      {filter && (
        <div class="card opened">
          <div>
            <h3>{name}</h3>
            <dl class="facts">
              {known?.map(([fact, value]) => (
                <div class={fact === "overfull" && value === "yes" ? "problem" : ""}>
                  <dt>{fact}</dt>
                  <dd>{value}</dd>
                </div>
              ))}
            </dl>
          </div>
          <Query filter={filter} />
        </div>
      )}
    </Section>
  );
}
