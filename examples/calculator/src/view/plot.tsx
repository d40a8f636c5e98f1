// A line chart over a key count, drawn at the width that it is given.

import { scaleLinear, type ScaleContinuousNumeric } from "d3-scale";
import type { VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

import { showShortCount } from "../show.js";

export type Point = [keys: number, value: number];

export interface Line {
  points: Point[];
  /** Written at the line's end. */
  label: string;
  style: "yours" | "other" | "target";
}

interface Props {
  description: string;
  mostKeys: number;
  scale: ScaleContinuousNumeric<number, number>;
  ticks: [value: number, label: string][];
  lines: Line[];
  marked: Point;
  /** Shades all that is right of the marked point, under this caption. */
  beyond?: string;
}

const [HEIGHT, TOP, BOTTOM, LEFT, RIGHT, LABEL_GAP] = [250, 12, 222, 58, 54, 13];

export function Plot({ description, mostKeys, scale, ticks, lines, marked, beyond }: Props): VNode {
  const [frame, clip] = [useRef<HTMLDivElement>(null), useId()];
  const [width, setWidth] = useState(500);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.max(200, entry?.contentRect.width ?? 0)));
    observer.observe(frame.current as Element);
    return () => observer.disconnect();
  }, []);

  const right = width - RIGHT;
  const x = scaleLinear([0, mostKeys], [LEFT, right]);
  const y = scale.copy().range([BOTTOM, TOP]);
  const [markX, markY] = [x(marked[0]), y(marked[1])];
  let floor = -Infinity;
  const labels = lines
    .map((line) => ({ ...line, at: y(line.points.at(-1)?.[1] ?? 0) }))
    .sort((a, b) => a.at - b.at)
    .map((line) => ({ ...line, at: (floor = Math.max(line.at, floor + LABEL_GAP)) }));

  return (
    <div class="plot" ref={frame}>
      <svg viewBox={`0 0 ${width} ${HEIGHT}`} role="img" aria-label={description}>
        <clipPath id={clip}>
          <rect width={width} height={BOTTOM} />
        </clipPath>
        {beyond && (
          <>
            <rect class="beyond" x={markX} y={TOP} width={right - markX} height={BOTTOM - TOP} />
            <text x={right - 8} y={BOTTOM - 10} text-anchor="end">{beyond}</text>
          </>
        )}
        {ticks.map(([value, label]) => (
          <g transform={`translate(0 ${y(value)})`}>
            <line class="grid" x1={LEFT} x2={right} />
            <text x={LEFT - 8} dy="0.32em" text-anchor="end">{label}</text>
          </g>
        ))}
        {x.ticks(width / 110).filter(Number.isInteger).map((keys) => (
          <text x={x(keys)} y={BOTTOM + 20} text-anchor="middle">{showShortCount(keys)}</text>
        ))}
        <text x={width} y={BOTTOM + 20} text-anchor="end">keys</text>
        {lines.map(({ points, style }) => (
          <polyline class={style} clip-path={`url(#${clip})`} points={points.map(([keys, value]) => `${x(keys)},${y(value)}`).join(" ")} />
        ))}
        {labels.map(({ label, style, at }) => (
          <text class={style} x={right + 6} y={at} dy="0.32em">{label}</text>
        ))}
        <line class="drop" x1={markX} x2={markX} y1={markY} y2={BOTTOM} />
        <circle class="mark" cx={markX} cy={markY} r="6" />
      </svg>
    </div>
  );
}
