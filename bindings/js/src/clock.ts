// A timed filter's clock. WebAssembly cannot read the wall clock, so this package does.

import { c, type Pointer } from "./abi.js";
import { nameOf } from "./arguments.js";
import { output } from "./memory.js";
import { CLOCK, type ClockUnit } from "./names.js";

/** A timed filter's clock. */
export interface Clock {
  /** How long a key is remembered, at the least, after its last insert. */
  readonly duration: bigint;
  /** The latest time that the filter has advanced to. */
  readonly now: bigint;
  /** What both count. */
  readonly unit: ClockUnit;
}

const PER_SECOND = { seconds: 1n, millis: 1000n, micros: 10n ** 6n, nanos: 10n ** 9n } as const;

/** @internal */
export type WallUnit = Exclude<ClockUnit, "own">;

/** @internal */
export function readClock(filter: Pointer): Clock {
  const clock = output({ duration: "u64", now: "u64", unit: "u64" }, (out) => c.bloomwire_get_clock(filter, out));
  return { ...clock, unit: nameOf(Number(clock.unit), CLOCK) };
}

/** @internal The unit of a filter that is on the wall clock. */
export function wallUnit(filter: Pointer): WallUnit | undefined {
  // A filter that is not timed, or not started, is refused and leaves the unit 0.
  const { unit } = output({ duration: "u64", now: "u64", unit: "u64" }, (out) => Math.max(0, c.bloomwire_get_clock(filter, out)));
  const name = nameOf(Number(unit), CLOCK);
  return name === "own" ? undefined : name;
}

/** @internal */
export function wallTime(unit: WallUnit): bigint {
  return (BigInt(Date.now()) * PER_SECOND[unit]) / 1000n;
}
