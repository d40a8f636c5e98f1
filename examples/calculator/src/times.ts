// A timed filter's clock, as `bloomwire info` writes it.

import type { Clock } from "bloomwire";

const SECOND = 10n ** 9n;
const DAY = 86_400n * SECOND;
const UNITS = { seconds: ["s", SECOND], millis: ["ms", 10n ** 6n], micros: ["us", 1000n], nanos: ["ns", 1n] } as const;
const SPANS = { year: 31_557_600n * SECOND, month: 2_630_016n * SECOND, day: DAY, h: 3600n * SECOND, m: 60n * SECOND, s: SECOND, ms: 10n ** 6n, us: 1000n, ns: 1n };
/** From here on, a time is shown as its number. */
const LATEST = 10n ** 10n * SECOND;

function showSpan(nanos: bigint): string {
  const words = [];
  for (const [name, length] of Object.entries(SPANS)) {
    const count = nanos / length;
    nanos %= length;
    if (count > 0) words.push(`${count}${name}${length >= DAY && count > 1 ? "s" : ""}`);
  }
  return words.join(" ");
}

export function clockFacts({ duration, now, unit }: Clock): Record<string, string> {
  const count = (ticks: bigint): string => ticks.toLocaleString("en-US");
  if (unit === "own") return { duration: count(duration), now: count(now), "clock unit": unit };
  const [name, tick] = UNITS[unit];
  const date = (): string => new Date(1000 * Number((now * tick) / SECOND)).toISOString().replace(".000", "");
  return {
    duration: showSpan(duration * tick),
    now: now * tick < LATEST ? `${date()} (when it last changed)` : count(now),
    "clock unit": name,
  };
}
