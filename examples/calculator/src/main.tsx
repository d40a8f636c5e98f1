import { VERSION } from "bloomwire";
import { render, type VNode } from "preact";

import { Calculator } from "./view/calculator.js";
import { Inspector } from "./view/inspector.js";
import { Mistakes } from "./view/mistakes.js";
import { Playground } from "./view/playground.js";

const PLACES = { code: "Code", playground: "Playground", mistakes: "Mistakes", inspector: "Open a file" };

/** Links would overwrite the fragment, which holds the inputs. */
function goTo(id: string): void {
  const section = document.getElementById(id);
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
}

function Page(): VNode {
  return (
    <>
      <header>
        <div class="masthead">
          <span class="brand">
            <svg viewBox="0 0 22 22" aria-hidden="true">
              {Array.from({ length: 9 }, (_, i) => (
                <rect x={8 * (i % 3)} y={8 * Math.floor(i / 3)} width="6" height="6" rx="1.5" class={i % 2 ? "on" : "off"} />
              ))}
            </svg>
            Bloomwire
          </span>
          <nav aria-label="Sections">
            {Object.entries(PLACES).map(([id, name]) => (
              <button onClick={() => goTo(id)}>{name}</button>
            ))}
          </nav>
        </div>
        <h1>Bloom filter calculator</h1>
        <p class="lead">Give any two of keys, rate and memory. The library itself works out the third.</p>
      </header>
      <main>
        <Calculator />
        <Playground />
        <Mistakes />
        <Inspector />
      </main>
      <footer>Bloomwire {VERSION}, running in this page as WebAssembly. It works offline and sends nothing anywhere.</footer>
    </>
  );
}

const root = document.getElementById("app") as HTMLElement;
root.replaceChildren();
render(<Page />, root);
