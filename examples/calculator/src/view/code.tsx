import type { VNode } from "preact";
import { useState } from "preact/hooks";

import { LANGUAGES, snippet, type Language } from "../snippets.js";
import type { Plan } from "../solve.js";
import { Choice, CopyButton, Section } from "./controls.js";

/** Comments, strings and numbers, as the snippets write them. */
const TOKEN = /((?:\/\/|#) .*|"[^"]*"|\b\d[\d_.]*(?:e-\d+)?)/;

function coloured(source: string): (VNode | string)[] {
  return source.split(TOKEN).map((text, i) => {
    if (i % 2 === 0) return text;
    return <span class={/^\d/.test(text) ? "number" : text.startsWith('"') ? "string" : "comment"}>{text}</span>;
  });
}

export function Code({ chosen }: { chosen: Plan }): VNode {
  const [language, setLanguage] = useState<Language>("Rust");
  const source = snippet(language, chosen);
  return (
    <Section id="code" title="Take this plan with you" lead={`Each of these makes the filter above, and writes the very same file${chosen.design === "timed" ? ", but for the time in it" : ""}.`}>
      <div class="card code">
        <div class="toolbar">
          <Choice legend="Language" options={LANGUAGES.map((name) => [name, name] as const)} value={language} onChange={setLanguage} />
          <CopyButton label="Copy code" text={source} />
        </div>
        <pre tabIndex={0} role="region" aria-label={`${language} code`}>
          <code>{coloured(source)}</code>
        </pre>
      </div>
    </Section>
  );
}
