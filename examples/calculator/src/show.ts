// Numbers as the `bloomwire` command writes them, whatever the browser's language.

const counts = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const shortCounts = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

export function showCount(count: number): string {
  return counts.format(count);
}

export function showShortCount(count: number): string {
  // B could mean bytes.
  return shortCounts.format(count).replace("B", "G");
}

/** The largest binary unit that fits in `bytes`. */
export function unitFor(bytes: number): { name: string; bytes: number } {
  const names = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.max(0, names.findLastIndex((_, power) => bytes >= 1024 ** power));
  return { name: names[power] as string, bytes: 1024 ** power };
}

/** `write` with no `more` digits, but an exact tie goes to the even digit, as in Rust. */
function tiesToEven(value: number, write: (value: number, more: number) => string): string {
  const down = /[02468]\.?50{40}(e|$)/.test(write(value, 41));
  return write(down ? value * (1 - Number.EPSILON) : value, 0);
}

export function showFixed(value: number, places: number): string {
  return tiesToEven(value, (number, more) => number.toFixed(places + more));
}

export function showBytes(bytes: number): string {
  const unit = unitFor(bytes);
  return `${showFixed(bytes / unit.bytes, unit.bytes === 1 ? 0 : 2)} ${unit.name}`;
}

/** `0.998%`, or `1.00e-7` where a percentage is hard to read. Only certainty shows as 100%. */
export function showRate(rate: number, figures: number = 3): string {
  const rounded = (value: number): string => tiesToEven(value, (number, more) => number.toExponential(figures - 1 + more));
  if (rate > 0 && rate < 0.9995e-5) return rounded(rate);
  const percent = Number(rounded(100 * rate));
  return percent === 100 && rate < 1 && figures < 8 ? showRate(rate, figures + 1) : `${percent}%`;
}
