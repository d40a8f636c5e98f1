import type { VNode } from "preact";

import { DESIGNS, toFragment, withText, withUnknown, type Design, type Field, type Inputs, type Quantity } from "../inputs.js";
import { showBytes, showCount, showRate } from "../show.js";
import type { Plan, Problems } from "../solve.js";
import { Choice, CopyButton, VERBATIM } from "./controls.js";

const LABELS: Record<Field, [name: string, symbol: string, hint: string]> = {
  keys: ["Keys", "n", "1,000,000 or 1e6 or 10M"],
  rate: ["False-positive rate", "p", "1% or 1e-6 or 1 in 1000"],
  bytes: ["Memory", "", "4096 or 64KiB or 1.5MB"],
  hashes: ["Hashes", "k", "Optional"],
  maxKeys: ["Max keys", "", "Optional"],
  kind: ["Kind", "", "Optional"],
};

const UNKNOWNS = [["keys", "Keys"], ["rate", "Rate"], ["bytes", "Memory"]] as const;

/** The solved value: to read, or `exact`, to plan from. */
function answer(chosen: Plan | undefined, unknown: Quantity, exact: boolean): string {
  if (!chosen) return "";
  const { keys, geometry: { rate }, bytes } = chosen;
  return { keys: showCount(keys), rate: exact ? String(rate) : showRate(rate), bytes: (exact ? showCount : showBytes)(bytes) }[unknown];
}

interface Props {
  inputs: Inputs;
  problems: Problems;
  design: Design | undefined;
  chosen: Plan | undefined;
  onChange: (inputs: Inputs) => void;
}

export function Form({ inputs, problems, design, chosen, onChange }: Props): VNode {
  const { text, unknown } = inputs;
  // An elastic filter has a limit in place of a hash count. A field with a problem is never hidden.
  const hidden = "maxKeys" in problems || (design === "elastic" && !("hashes" in problems)) ? "hashes" : "maxKeys";

  /** The button that was pressed goes away, so its field takes the focus. */
  function restore(id: Field, value: string): void {
    onChange(withText(inputs, id, value));
    document.getElementById(id)?.focus();
  }

  function field(id: Field): VNode {
    const [name, symbol, hint] = LABELS[id];
    const common = {
      id,
      value: id === unknown ? answer(chosen, unknown, false) : text[id],
      "aria-invalid": id in problems,
      "aria-describedby": `${id}-note`,
      onInput: (event: Event) => onChange(withText(inputs, id, (event.currentTarget as HTMLInputElement).value)),
    };
    // Typing replaces a solved value, which can also be selected and copied.
    const onFocus = (event: Event): void => void (id === unknown && (event.currentTarget as HTMLInputElement).select());
    const aside = id === unknown ? inputs.typed[unknown]?.trim() : "";
    return (
      <div key={id} class={`field ${id === unknown ? "solved" : ""}`}>
        <label for={id}>
          {name} <var>{symbol}</var>
        </label>
        {id === "kind" ? (
          <select {...common}>
            <option value="">Advised</option>
            {DESIGNS.map((kind) => (
              <option value={kind}>{kind}</option>
            ))}
          </select>
        ) : (
          <input type="text" {...common} {...VERBATIM} placeholder={id === "hashes" ? "Best" : id === "maxKeys" ? "2^32" : ""} onFocus={onFocus} />
        )}
        <p id={`${id}-note`} class={id in problems ? "note problem" : "note"} aria-live="polite">
          {problems[id] ?? (id !== unknown ? hint : chosen ? "Solved. Type here to set it." : "Follows from the other two.")}
          {aside && <> <button class="link" onClick={() => restore(id, aside)}>Use <bdi>{aside}</bdi> again</button></>}
        </p>
      </div>
    );
  }

  return (
    <section class="card form" aria-label="Inputs">
      <div class="toolbar">
        <span class="caption" aria-hidden="true">Solve for</span>
        <Choice
          legend="Solve for"
          options={UNKNOWNS}
          value={unknown}
          onChange={(next) => onChange(withUnknown(inputs, next, answer(chosen, unknown, true)))}
        />
        <CopyButton label="Copy link" text={new URL(toFragment(inputs), location.href).href} />
      </div>
      <div class="fields">{(Object.keys(LABELS) as Field[]).filter((id) => id !== hidden).map(field)}</div>
    </section>
  );
}
