// Numbers as people type them. What could mean two things is refused.

import { ifPossible, Unreadable } from "./attempt.js";

const PREFIXES = ["", "k", "m", "g", "t"];
const WORDS = ["", "thousand", "million", "billion", "trillion"];
const PLACES: Record<string, number> = { "%": 2, ppm: 6, ppb: 9 };
const GROUPED = /^(\d+|[1-9]\d{0,2}([,_ ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|)$/;

/** Undoes what keyboards and word processors do to digits, signs and spaces. */
function plain(text: string): string {
  if (text.length > 100) throw new Unreadable("That is too long for a number.");
  return text
    .replace(/(?<=\d)(?=[⁻⁰¹²³⁴-⁹])/, "^")
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/[−–]/g, "-")
    .replace(/’/g, "'")
    .trim()
    .toLowerCase()
    .replace(/\b(?:a|one) hundred\b/, "100")
    .replace(/\b(?:a|one) /g, "1 ")
    .replace(/(?<=^|\bin )(?=thousand|[mb]illion|trillion)/, "1 ")
    .replace(/(^|(?<=[\d.]) ?[x×*] ?)10\^/, (_, times: string) => (times ? "e" : "1e"));
}

/** A number and the letters after it. `factor` gives what those multiply it by. */
function amount(typed: string, examples: string, factor: (unit: string) => number | undefined): number {
  const text = plain(typed).replace(/^2\^(\d\d?)\b/, (_, power: string) => String(2 ** Number(power)));
  if (text.startsWith("-")) throw new Unreadable("This cannot be negative.");
  const parts = /^\+?(?=\.?\d)([\d,_ ']*?)(\.[\d.,]+)?(e[+-]?\d+)? *([a-z]*)$/.exec(text);
  const [, integer = "", fraction = "", exponent = "", unit = ""] = parts ?? [];
  const scale = factor(unit);
  if (!parts || scale === undefined) throw new Unreadable(`Write it like ${examples}.`);
  if (!GROUPED.test(integer) || fraction.includes(",")) {
    throw new Unreadable("Group digits in threes, and write a fraction with a point, as in 1.5M.");
  }
  // 1.000 is a thousand in half of the world.
  if (!/^(\.\d+)?$/.test(fraction) || (scale <= 1 && !exponent && !/^(\.00?)?$/.test(fraction))) {
    throw new Unreadable("Give a whole number. A point does not separate thousands here.");
  }
  const value = Number(integer.replace(/\D/g, "") + fraction + exponent) * scale;
  if (value < 1) throw new Unreadable("This must be at least 1.");
  if (value >= 2 ** 48) throw new Unreadable("That is past what a filter file can describe.");
  return value;
}

/** A count such as `1,000,000`, `1e6`, `10M` or `2 billion`. */
export function readCount(text: string): number {
  const value = amount(text, "1,000,000, 1e6 or 10M", (unit) => {
    if (unit === "b") throw new Unreadable("B could mean bytes or billions. Write 1e9, 1G or 1 billion.");
    const power = Math.max(PREFIXES.indexOf(unit), WORDS.indexOf(unit === "bn" ? "billion" : unit));
    return power < 0 ? undefined : 1000 ** power;
  });
  // 4.1 × 1,000,000 is not quite whole in binary.
  const count = Number(value.toPrecision(15));
  if (!Number.isInteger(count)) throw new Unreadable("Give a whole number.");
  return count;
}

/** A size in bytes, from such as `4096`, `64KiB`, `1.5 MB` or `8 Mbit`. */
export function readBytes(text: string): number {
  const value = amount(text, "4096, 64KiB or 1.5MB", (unit) => {
    const parts = /^(?:([kmgt])(i?))?(?:b|bytes?|(bits?))?$/.exec(unit);
    return parts ? (parts[2] ? 1024 : 1000) ** PREFIXES.indexOf(parts[1] ?? "") / (parts[3] ? 8 : 1) : undefined;
  });
  return Math.round(value);
}

/** A number within a rate, divided by 10 to the power `shift`. `whole` allows for its being a count. */
function part(text: string, shift: number, whole: boolean): number {
  if (whole && /^[1-9]\d{0,2}\.\d{3}$/.test(text)) throw new Unreadable("A point does not separate thousands here. Leave it out, or leave out a zero.");
  const power = /^2\^(-\d\d?)$/.exec(text);
  const count = power ? 2 ** Number(power[1]) : whole ? ifPossible(() => readCount(text)) : undefined;
  // A comma that does not separate thousands is a decimal one.
  const decimal = /^([+-]?(?:\d+[.,]?\d*|[.,]\d+))(?:e([+-]?\d{1,9}))?$/.exec(String(count ?? text));
  if (!decimal) throw new Unreadable("Write it like 1%, 0.01, 1e-6 or 1 in 1000.");
  const [, digits = "", exponent = "0"] = decimal;
  // Moving the point, unlike dividing, makes 0.7% the very same number as 0.007.
  return Number(`${digits.replace(",", ".")}e${Number(exponent) - shift}`);
}

/** A rate such as `0.01`, `1%`, `1e-6`, `50 ppm`, `1/1000` or `1 in 10k`. */
export function readRate(typed: string): number {
  const [, number = "", unit = "", all] = /^(.*?) *(?:(%|ppm|ppb)|(?:\/|in) *(.+))?$/.exec(plain(typed)) ?? [];
  const places = PLACES[unit] ?? 0;
  const rate = all === undefined ? part(number, places, places > 2) : part(number, 0, true) / readCount(all);
  if (!(rate > 0 && rate < 1)) throw new Unreadable("A rate is above 0 and below 1. One in a hundred is 0.01 or 1%.");
  return rate;
}

export function readHashes(text: string): number {
  const hashes = Number(/^\d+$/.exec(plain(text))?.[0]);
  if (!(hashes >= 1 && hashes <= 64)) throw new Unreadable("Give a whole number from 1 to 64, or leave it empty.");
  return hashes;
}
