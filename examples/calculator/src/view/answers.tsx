// Bloomwire's plan, and the textbook's beside it.

import { Geometry, type Kind } from "bloomwire";
import type { VNode } from "preact";

import { showBytes, showCount, showFixed, showRate } from "../show.js";
import { bitsPerKey, fullRate, type Solution, type TextbookPlan } from "../solve.js";
import { Table } from "./controls.js";

const PURPOSES: Record<Kind, string> = {
  classic: "lowest rates",
  blocked: "fastest",
  counting: "counts keys",
  scalable: "grows",
  window: "last n keys",
  static: "least; estimate",
  cuckoo: "removes keys",
  timed: "forgets by time",
};

function headline({ request, chosen }: Solution): [figure: string, rest: string] {
  const [keys, rate, bytes] = [showCount(chosen.capacity), showRate(chosen.rate), showBytes(chosen.bytes)];
  const noun = chosen.capacity === 1 ? "key" : "keys";
  if (request.keys === undefined) return [`${keys} ${noun}`, `at ${rate} in ${bytes}`];
  if (request.rate === undefined) return [rate, `false positives with ${keys} ${noun} in ${bytes}`];
  return [bytes, `for ${keys} ${noun} at ${rate}`];
}

export function PlanCard({ solution, onKind }: { solution: Solution; onKind: (kind: Kind) => void }): VNode {
  const { request, chosen, kinds } = solution;
  const [figure, rest] = headline(solution);
  const figures = {
    Bits: showCount(8 * chosen.bytes),
    Bytes: showCount(chosen.bytes),
    Hashes: chosen.hashes,
    "Bits per key": showFixed(bitsPerKey(chosen), 2),
  };
  // With the memory given, what differs between kinds is how many keys fit.
  const byKeys = request.keys === undefined;
  const longest = Math.max(...kinds.map(({ result }) => (result instanceof Geometry ? bitsPerKey(result) : 0)));
  return (
    <section id="plan" class={request.bytes === undefined ? "card" : "card same-size"} aria-labelledby="plan-title">
      <h2 id="plan-title" class="caption">
        Bloomwire <span class="tag">{chosen.kind}</span>
      </h2>
      <p class="headline" aria-live="polite" aria-atomic="true">
        <strong>{figure}</strong> <span>{rest}</span>
      </p>
      <dl class="figures">
        {Object.entries(figures).map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <Table label="Every kind" head={["Kind", "Bits", byKeys ? "Keys" : "Memory", "Bits/key", "k", "Rate"]}>
        {kinds.map(({ kind, result }) => (
          <tr class={kind === chosen.kind ? "yours" : ""}>
            <th scope="row">
              <button class="kind" aria-pressed={kind === chosen.kind} disabled={!(result instanceof Geometry)} onClick={() => onKind(kind)}>
                {kind}
              </button>{" "}
              <small>{PURPOSES[kind]}</small>
            </th>
            {result instanceof Geometry ? (
              <>
                <td>{showCount(8 * result.bytes)}</td>
                <td>{byKeys ? showCount(result.capacity) : showBytes(result.bytes)}</td>
                <td>
                  <span class="meter">
                    <span class="bar" style={{ "--share": bitsPerKey(result) / longest }} />
                    {showFixed(bitsPerKey(result), 2)}
                  </span>
                </td>
                <td>{result.hashes}</td>
                <td>{showRate(fullRate(result))}</td>
              </>
            ) : (
              <td colSpan={5} class="obstacle">{result.message}</td>
            )}
          </tr>
        ))}
      </Table>
    </section>
  );
}

function steps({ keys, rate, bits, mib, bitsPerKey, hashes }: TextbookPlan): [formula: string, working: string, result: string][] {
  const [n, m, perKey] = [showCount(keys), showCount(bits), bitsPerKey.toFixed(6)];
  const ideal = bitsPerKey * Math.LN2;
  return [
    ["m = −n ln p / (ln 2)², rounded up", `${n} × ${(-Math.log(rate)).toFixed(6)} / ${(Math.LN2 ** 2).toFixed(6)}`, `${m} bits`],
    ["m / 8 / 1024²", `${m} / 8,388,608`, `${mib.toFixed(9)} MiB`],
    ["m / n", `${m} / ${n}`, `${perKey} bits per key`],
    [`k = (m / n) ln 2, ${ideal < 0.5 ? "at least 1" : "rounded"}`, `${perKey} × ${Math.LN2.toFixed(6)} = ${ideal.toFixed(2)}`, `k = ${hashes}`],
  ];
}

export function TextbookCard({ textbook }: { textbook: TextbookPlan | undefined }): VNode {
  return (
    <section id="textbook" class="card" aria-labelledby="textbook-title">
      <h2 id="textbook-title" class="caption">
        The textbook{textbook && <small>n = {showCount(textbook.keys)}, p = {showRate(textbook.rate)}</small>}
      </h2>
      {textbook ? (
        <ol class="steps">
          {steps(textbook).map(([formula, working, result]) => (
            <li>
              <span class="formula">{formula}</span> <span class="working">{working}</span> <strong>{result}</strong>
            </li>
          ))}
        </ol>
      ) : (
        <p class="why">So many keys set every bit, and the formula has no size for a rate of 100%.</p>
      )}
      {textbook && (
        <p class="why">
          <strong>Why they differ.</strong> The formula assumes a fractional k and a huge, evenly filled array
          {textbook.expectedRate !== undefined && ` (built as is, it gives up to ${showRate(textbook.expectedRate, 4)})`}, while
          Bloomwire sizes each kind’s real layout until the rate holds.
        </p>
      )}
    </section>
  );
}
