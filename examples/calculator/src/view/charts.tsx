import { scaleLinear, scaleLog } from "d3-scale";
import type { VNode } from "preact";

import { ifPossible } from "../attempt.js";
import type { Design } from "../inputs.js";
import { showBytes, showCount, showRate, unitFor } from "../show.js";
import { planFor, type Plan } from "../solve.js";
import { Table } from "./controls.js";
import { Plot, type Line, type Point } from "./plot.js";

/** The different whole key counts at these multiples of `capacity`. */
function counts(capacity: number, multiples: number[]): number[] {
  return [...new Set(multiples.map((multiple) => Math.max(1, Math.round(capacity * multiple))))];
}

function evenly(steps: number, most: number): number[] {
  return Array.from({ length: steps + 1 }, (_, step) => (step * most) / steps);
}

export function SizeChart({ chosen }: { chosen: Plan }): VNode {
  const { design: kind, request, keys: capacity, geometry: { rate } } = chosen;
  const rates = rate <= 0.05 ? [rate * 10, rate, rate / 10] : [rate, rate / 10, rate / 100];
  const bytesFor = (keys: number, at: number): number | undefined =>
    keys === capacity && at === rate ? chosen.bytes : ifPossible(() => planFor(kind, { ...request, keys, rate: at, bytes: undefined }).bytes);
  const lines = rates
    .map((at): Line => {
      const points = counts(capacity, evenly(12, 2)).map((keys) => [keys, bytesFor(keys, at)]);
      return { points: points.filter((point): point is Point => point[1] !== undefined), label: showRate(at, 2), style: at === rate ? "yours" : "other" };
    })
    .filter(({ points }) => points.length > 0);

  // With few hashes a lower rate can cost a hundred times more, which would flatten the user's line.
  const inView = lines.filter(({ points, style }) => style === "yours" || points.every(([, bytes]) => bytes <= 12 * chosen.bytes));
  // No filter of any design has a rate of p in fewer than log2(1/p) bits a key.
  const bound: Line = { points: [[0, 0], [2 * capacity, (2 * capacity * -Math.log2(rate)) / 8]], label: "bound", style: "target" };
  const most = Math.max(...inView.flatMap(({ points }) => points.map(([, bytes]) => bytes)));
  const unit = unitFor(most);
  const units = scaleLinear([0, most / unit.bytes], []).nice(4);
  const ticks = units.ticks(4).map((tick): [number, string] => [tick * unit.bytes, tick ? `${tick} ${unit.name}` : "0"]);
  return (
    <section id="size-chart" class="card" aria-labelledby="size-title">
      <h2 id="size-title">Size against key count</h2>
      <p class="note">The {kind} filter at your rate and at two others. The dot is yours. Below the dashed bound, no filter can have your rate.</p>
      <Plot
        description={`Memory rises with the keys, through ${showBytes(chosen.bytes)} at ${showCount(capacity)}.`}
        mostKeys={2 * capacity}
        scale={scaleLinear(units.domain().map((end) => end * unit.bytes), [])}
        ticks={ticks}
        lines={[bound, ...inView]}
        marked={[capacity, chosen.bytes]}
      />
      <Table label="Size by key count and rate" head={["Keys", ...rates.map((at) => showRate(at))]}>
        {counts(capacity, [0.1, 0.5, 1, 2, 10]).map((keys) => (
          <tr class={keys === capacity ? "yours" : ""}>
            <th scope="row">{showCount(keys)}</th>
            {rates.map((at) => bytesFor(keys, at)).map((bytes) => (
              <td>{bytes === undefined ? "–" : showBytes(bytes)}</td>
            ))}
          </tr>
        ))}
      </Table>
    </section>
  );
}

const PAST_CAPACITY: Partial<Record<Design, string>> = {
  elastic: "An elastic filter grows with its keys, and keeps within the target until it has its max keys.",
  scalable: "A scalable filter adds layers, so its rate stays under the target. This is the rate of all its layers together.",
  static: "A static filter is built from all its keys, and takes no more.",
  cuckoo: "A cuckoo filter refuses keys soon after its capacity, so its rate rises no further.",
  timed: "The keys are those of one duration. In a flood none is lost early, but “maybe” means less.",
  window: "A window forgets its oldest keys, so its rate stays under the target.",
};

/** The multiples of the capacity that are listed, of which the last ends the chart. */
const MULTIPLES: Partial<Record<Design, number[]>> = { elastic: [0.25, 1, 4, 16, 64], scalable: [1, 2, 4, 16, 64], static: [1], cuckoo: [0.25, 0.5, 0.75, 1] };

function showOdds(rate: number): string {
  const odds = 1 / rate;
  return `1 in ${odds < 10 ? odds.toFixed(1) : odds < 1e9 ? showCount(odds) : odds.toExponential(1).replace("+", "")}`;
}

export function RateChart({ chosen: { design: kind, geometry, keys: capacity } }: { chosen: Plan }): VNode {
  const [{ rate }, grows] = [geometry, kind === "scalable" || kind === "elastic"];
  const most = kind === "elastic" ? geometry.capacity / capacity : Infinity;
  const multiples = (MULTIPLES[kind] ?? [0.5, 1, 1.5, 2, 4]).map((multiple) => Math.min(multiple, most));
  const reach = Math.max(...multiples);
  const points = counts(capacity, evenly(128, reach)).map((keys): Point => [keys, geometry.rateAt(keys)]);
  const marked: Point = [capacity, geometry.rateAt(capacity)];

  // Whole powers of ten, about five of them, from 100% down to well under the marked point.
  const depth = 2 - Math.floor(Math.log10(marked[1]) + 0.05);
  const stride = Math.ceil(depth / 5);
  const powers = Array.from({ length: Math.ceil(depth / stride) + 1 }, (_, step) => Number(`1e-${step * stride}`));
  return (
    <section id="rate-chart" class="card" aria-labelledby="rate-title">
      <h2 id="rate-title">Rate as the filter fills</h2>
      <p class="note">{PAST_CAPACITY[kind] ?? "Past capacity no key is lost, but “maybe” means less and less."}</p>
      <Plot
        description={`The false-positive rate is ${showRate(marked[1])} at ${showCount(capacity)} keys, and ${showRate(geometry.rateAt(reach * capacity))} at the chart’s end.`}
        mostKeys={reach * capacity}
        scale={scaleLog([powers.at(-1) ?? 1, 1], [])}
        ticks={powers.map((power) => [power, showRate(power, 1)])}
        lines={[
          { points: [[0, rate], [reach * capacity, rate]], label: "target", style: "target" },
          { points, label: showRate(geometry.rateAt(reach * capacity), 2), style: "yours" },
        ]}
        marked={marked}
        beyond={reach > 1 && !grows ? "past capacity" : undefined}
      />
      <Table label="Rate by key count" head={["Keys", grows ? "Memory" : "Filled", "Rate", "Odds"]}>
        {counts(capacity, multiples).map((keys) => (
          <tr class={keys === capacity ? "yours" : ""}>
            <th scope="row">{showCount(keys)}</th>
            <td>{grows ? showBytes(geometry.bytesAt(keys)) : `${showCount((100 * keys) / capacity)}%`}</td>
            <td>{showRate(geometry.rateAt(keys))}</td>
            <td>{showOdds(geometry.rateAt(keys))}</td>
          </tr>
        ))}
      </Table>
    </section>
  );
}
