// Pieces that several sections use.

import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

/** For a field that takes exact text, which a phone must not improve. */
export const VERBATIM = { autocomplete: "off", autocapitalize: "off", spellcheck: false } as const;

export function Section(props: { id: string; title: string; lead: string; children: ComponentChildren }): VNode {
  return (
    <section id={props.id} class="section" tabIndex={-1} aria-labelledby={`${props.id}-title`}>
      <h2 id={`${props.id}-title`}>{props.title}</h2>
      <p class="lead">{props.lead}</p>
      {props.children}
    </section>
  );
}

interface ChoiceProps<T> {
  legend: string;
  options: readonly (readonly [value: T, label: string])[];
  value: T;
  onChange: (value: T) => void;
}

/** Radio buttons in a row. */
export function Choice<T>({ legend, options, value, onChange }: ChoiceProps<T>): VNode {
  // The browser checks a button before its owner can refuse it. Drawing again puts that right.
  const [, setClicks] = useState(0);
  function choose(option: T): void {
    setClicks((clicks) => clicks + 1);
    onChange(option);
  }
  return (
    <div class="choice" role="radiogroup" aria-label={legend}>
      {options.map(([option, label]) => (
        <label>
          <input type="radio" name={legend} checked={option === value} onChange={() => choose(option)} />
          {label}
        </label>
      ))}
    </div>
  );
}

export function CopyButton({ label, text }: { label: string; text: string }): VNode {
  const [outcome, setOutcome] = useState("");
  useEffect(() => setOutcome(""), [text]);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      setOutcome("The browser would not copy");
    }
  }
  return (
    <button class="button" aria-live="polite" onClick={copy} onBlur={() => setOutcome("")}>
      {outcome || label}
    </button>
  );
}

/** A table that scrolls sideways, by keyboard too, where it does not fit. */
export function Table({ label, head, children }: { label: string; head: string[]; children: ComponentChildren }): VNode {
  return (
    <div class="scroller" role="region" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {head.map((name) => (
              <th scope="col">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
