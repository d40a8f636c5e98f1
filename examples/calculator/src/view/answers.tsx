// Bloomwire's plan, and the textbook's beside it.

import type { VNode } from "preact";

import type { Design } from "../inputs.js";
import { showBytes, showCount, showFixed, showRate } from "../show.js";
import type { Plan, Solution, TextbookPlan } from "../solve.js";
import { Table } from "./controls.js";

const PURPOSES: Record<Design, string> = {
  classic: "lowest rates",
  blocked: "fastest",
  counting: "counts keys",
  scalable: "adds layers",
  window: "last n keys",
  static: "a fixed list",
  cuckoo: "removes keys",
  timed: "forgets by time",
  elastic: "needs no size",
  bare: "fits a packet",
};

/** What the figures alone do not say. */
function remark({ design, geometry, request }: Plan): string | undefined {
  if (design === "bare") return "A classic filter, sized to the byte and sent with no header. Both ends agree on this plan beforehand.";
  if (design === "static") return "The size is an estimate, since it depends a little on the keys.";
  if (design !== "elastic") return undefined;
  const saving = request.maxKeys === undefined ? " A lower limit takes less memory." : "";
  return `It starts at ${showBytes(geometry.bytes)}, and keeps within ${showRate(geometry.rate)} up to ${showCount(geometry.capacity)} keys.${saving}`;
}

function headline(chosen: Plan): [figure: string, rest: string] {
  const [keys, rate, bytes] = [showCount(chosen.keys), showRate(chosen.geometry.rate), showBytes(chosen.bytes)];
  const noun = chosen.keys === 1 ? "key" : "keys";
  if (chosen.request.keys === undefined) return [`${keys} ${noun}`, `at ${rate} in ${bytes}`];
  if (chosen.request.rate === undefined) return [rate, `false positives with ${keys} ${noun} in ${bytes}`];
  return [bytes, `for ${keys} ${noun} at ${rate}`];
}

export function PlanCard({ solution: { chosen, kinds }, onKind }: { solution: Solution; onKind: (design: Design) => void }): VNode {
  const { request } = chosen;
  const [figure, rest] = headline(chosen);
  const figures = {
    Bits: showCount(8 * chosen.bytes),
    Bytes: showCount(chosen.bytes),
    [chosen.design === "elastic" || chosen.design === "cuckoo" ? "Fingerprint bits" : "Hashes"]: chosen.geometry.hashes,
    "Bits per key": showFixed(chosen.bitsPerKey, 2),
  };
  // With the memory given, what differs between kinds is how many keys fit.
  const byKeys = request.keys === undefined;
  const longest = Math.max(...kinds.map(({ result }) => ("field" in result ? 0 : result.bitsPerKey)));
  return (
    <section id="plan" class={request.bytes === undefined ? "card" : "card same-size"} aria-labelledby="plan-title">
      <h2 id="plan-title" class="caption">
        Bloomwire <span class="tag">{chosen.design}</span>
      </h2>
      <p class="headline" aria-live="polite" aria-atomic="true">
        <strong>{figure}</strong> <span>{rest}</span>
      </p>
      {remark(chosen) && <p id="remark" class="note">{remark(chosen)}</p>}
      <dl class="figures">
        {Object.entries(figures).map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <Table label="Every kind" head={["Kind", "Bits", byKeys ? "Keys" : "Memory", "Bits/key", "k", "Rate"]}>
        {kinds.map(({ design, result }) => (
          <tr class={design === chosen.design ? "yours" : ""}>
            <th scope="row">
              <button class="kind" aria-pressed={design === chosen.design} disabled={"field" in result} onClick={() => onKind(design)}>
                {design}
              </button>{" "}
              <small>{PURPOSES[design]}</small>
            </th>
            {"geometry" in result ? (
              <>
                <td>{showCount(8 * result.bytes)}</td>
                <td>{byKeys ? showCount(result.keys) : showBytes(result.bytes)}</td>
                <td>
                  <span class="meter">
                    <span class="bar" style={{ "--share": result.bitsPerKey / longest }} />
                    {showFixed(result.bitsPerKey, 2)}
                  </span>
                </td>
                <td>{result.geometry.hashes}</td>
                <td>{showRate(result.fullRate)}</td>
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
