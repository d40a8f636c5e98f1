import type { VNode } from "preact";

import { advise, QUESTION_NAMES, QUESTIONS, type Question } from "../advice.js";
import { withText, type Inputs } from "../inputs.js";

export function Chooser({ inputs, rate, onChange }: { inputs: Inputs; rate: number; onChange: (inputs: Inputs) => void }): VNode {
  const { kind, why } = advise(inputs.answers, rate);
  function answer(question: Question, value: string): void {
    const answers = { ...inputs.answers, [question]: value };
    onChange(withText({ ...inputs, answers }, "kind", advise(answers, rate).kind));
  }
  return (
    <section id="chooser" class="card" aria-label="Which kind">
      {QUESTION_NAMES.map((question) => {
        const [asked, answers] = QUESTIONS[question];
        return (
          <div class="field">
            <label for={question}>{asked}</label>
            <select id={question} onInput={(event) => answer(question, event.currentTarget.value)}>
              {Object.entries(answers).map(([value, label], i) => (
                <option value={value} selected={inputs.answers[question] in answers ? value === inputs.answers[question] : i === 0}>{label}</option>
              ))}
            </select>
          </div>
        );
      })}
      <p id="advice" class="why" aria-live="polite">
        <strong>Take {kind}.</strong> {why}
      </p>
    </section>
  );
}
