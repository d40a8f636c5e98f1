// The form, and all that follows from it.

import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { fromFragment, toFragment, withText, type Inputs } from "../inputs.js";
import { solve } from "../solve.js";
import { PlanCard, TextbookCard } from "./answers.js";
import { RateChart, SizeChart } from "./charts.js";
import { Chooser } from "./chooser.js";
import { Code } from "./code.js";
import { Form } from "./form.js";

const RETRY_MS = 1000;

function useInputs(): [Inputs, (inputs: Inputs) => void] {
  const [inputs, setInputs] = useState(() => fromFragment(location.hash));
  const timer = useRef(0);
  useLayoutEffect(() => {
    addEventListener("hashchange", () => {
      clearTimeout(timer.current);
      setInputs(fromFragment(location.hash));
    });
  }, []);
  /** At once, so that a reload loses nothing. Browsers refuse a flood of changes for a while, some by throwing. */
  function remember(fragment: string): void {
    clearTimeout(timer.current);
    try {
      history.replaceState(null, "", fragment);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
    }
    if (location.hash !== fragment) timer.current = setTimeout(() => remember(fragment), RETRY_MS);
  }
  function change(next: Inputs): void {
    setInputs(next);
    remember(toFragment(next));
  }
  return [inputs, change];
}

/** Half-typed numbers are often invalid. The last results stay, so that the page holds still. */
function useLatest<T>(value: T | undefined): T | undefined {
  const last = useRef(value);
  return (last.current = value ?? last.current);
}

export function Calculator(): VNode {
  const [inputs, change] = useInputs();
  const { solution, problems, advice, design } = useMemo(() => solve(inputs), [inputs]);
  const shown = useLatest(solution);
  return (
    <>
      <Form inputs={inputs} problems={problems} design={useLatest(design)} chosen={solution?.chosen} onChange={change} />
      <Chooser inputs={inputs} advice={useLatest(advice)} onChange={change} />
      {shown && (
        <div class="results" inert={!solution}>
          <div class="answers">
            <PlanCard solution={shown} onKind={(kind) => change(withText(inputs, "kind", kind))} />
            <TextbookCard textbook={shown.textbook} />
          </div>
          <div class="charts">
            <SizeChart chosen={shown.chosen} />
            <RateChart chosen={shown.chosen} />
          </div>
          <Code chosen={shown.chosen} />
        </div>
      )}
    </>
  );
}
