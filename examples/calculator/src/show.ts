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

export function showBytes(bytes: number): string {
  const unit = unitFor(bytes);
  return `${(bytes / unit.bytes).toFixed(unit.bytes === 1 ? 0 : 2)} ${unit.name}`;
}

/** `0.998%`, or `1e-7` where a percentage is hard to read. */
export function showRate(rate: number, figures: number = 3): string {
  if (rate > 0 && rate < 0.9995e-5) return Number(rate.toPrecision(figures)).toExponential();
  return `${Number((100 * rate).toPrecision(figures))}%`;
}
