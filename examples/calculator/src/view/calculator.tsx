// The form, and all that follows from it.

import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { fromFragment, toFragment, withText, type Inputs } from "../inputs.js";
import { solve, type Solution } from "../solve.js";
import { PlanCard, TextbookCard } from "./answers.js";
import { RateChart, SizeChart } from "./charts.js";
import { Chooser } from "./chooser.js";
import { Code } from "./code.js";
import { Form } from "./form.js";

/** Safari refuses to change the URL more than a few times a second. */
const URL_DELAY_MS = 300;

function useInputs(): [Inputs, (inputs: Inputs) => void] {
  const [inputs, setInputs] = useState(() => fromFragment(location.hash));
  const timer = useRef(0);
  useLayoutEffect(() => {
    addEventListener("hashchange", () => {
      clearTimeout(timer.current);
      setInputs(fromFragment(location.hash));
    });
  }, []);
  function change(next: Inputs): void {
    setInputs(next);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => history.replaceState(null, "", toFragment(next)), URL_DELAY_MS);
  }
  return [inputs, change];
}

export function Calculator(): VNode {
  const [inputs, change] = useInputs();
  const { solution, problems } = useMemo(() => solve(inputs), [inputs]);
  // Half-typed numbers are often invalid. The last results stay, faded, so that the page holds still.
  const last = useRef<Solution | undefined>(undefined);
  const shown = (last.current = solution ?? last.current);
  return (
    <>
      <Form inputs={inputs} problems={problems} chosen={solution?.chosen} onChange={change} />
      <Chooser inputs={inputs} rate={shown?.chosen.rate ?? 0.01} onChange={change} />
      {shown && (
        <div class="results" inert={!solution}>
          <div class="answers">
            <PlanCard solution={shown} onKind={(kind) => change(withText(inputs, "kind", kind))} />
            <TextbookCard textbook={shown.textbook} />
          </div>
          <div class="charts">
            <SizeChart solution={shown} />
            <RateChart geometry={shown.chosen} />
          </div>
          <Code solution={shown} />
        </div>
      )}
    </>
  );
}
