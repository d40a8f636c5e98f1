import type { VNode } from "preact";

import { placeOf, QUESTION_NAMES, QUESTIONS, type Advice, type Question } from "../advice.js";
import { withText, type Inputs } from "../inputs.js";

export function Chooser({ inputs, advice, onChange }: { inputs: Inputs; advice: Advice | undefined; onChange: (inputs: Inputs) => void }): VNode {
  /** Whoever answers a question wants the advised kind. */
  function answer(question: Question, value: string): void {
    onChange(withText({ ...inputs, answers: { ...inputs.answers, [question]: value } }, "kind", ""));
  }
  return (
    <section id="chooser" class="card" aria-label="Which kind">
      {QUESTION_NAMES.map((question) => {
        const [asked, answers] = QUESTIONS[question];
        const place = placeOf(question, inputs.answers[question]);
        return (
          <div class="field">
            <label for={question}>{asked}</label>
            <select id={question} aria-describedby={`${question}-note`} onInput={(event) => answer(question, event.currentTarget.value)}>
              {Object.entries(answers).map(([value, [label]], i) => (
                <option value={value} selected={i === place}>{label}</option>
              ))}
            </select>
            <p id={`${question}-note`} class="note">Such as {Object.values(answers)[place]?.[1]}</p>
          </div>
        );
      })}
      <p id="advice" class="why" aria-live="polite">
        {advice ? <><strong>Take {advice.kind}.</strong> {advice.why}</> : "Give two of keys, rate and memory, to be advised a kind."}
      </p>
    </section>
  );
}
