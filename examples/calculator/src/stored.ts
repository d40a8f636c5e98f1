// A filter from a file: what `bloomwire info` says of it, and keys as `bloomwire query` reads them.

import type { Filter, Key, KeyType } from "bloomwire";

import { ifPossible, Unreadable } from "./attempt.js";
import { showBytes, showCount, showFixed, showRate } from "./show.js";

function fromHex(text: string): Uint8Array {
  const digits = /^(?:0x|\\x)?((?:[\da-f]{2})+)$/i.exec(text)?.[1];
  if (digits === undefined) throw new Unreadable("not hex with two digits for each byte");
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/** The secret that 32 hex digits spell. */
export function readSecret(text: string): Uint8Array | undefined {
  const secret = ifPossible(() => fromHex(text.replace(/\s/g, "")));
  return secret?.length === 16 ? secret : undefined;
}

export function readKey(line: string, keyType: KeyType): Key {
  if (keyType === "text") return line.replace(/^\ufeff/, "").toWellFormed();
  const text = line.replaceAll("\u200b", "").trim();
  if (keyType === "hex") return fromHex(text);
  const value = /^[+-]?\d{1,100}$/.test(text) ? BigInt(text) : undefined;
  if (value === undefined || value < -(2n ** 63n) || value >= 2n ** 64n) throw new Unreadable("not a decimal integer of up to 64 bits");
  return value;
}

function metadataFact(metadata: Uint8Array): Record<string, string> {
  try {
    return { metadata: new TextDecoder("utf-8", { fatal: true }).decode(metadata) };
  } catch {
    return { "metadata hex": Array.from(metadata, (byte) => byte.toString(16).padStart(2, "0")).join("") };
  }
}

/** The facts that apply, by name. */
export function facts(filter: Filter): [name: string, value: string][] {
  const { geometry, hasher } = filter;
  const size = (bytes: number): string => `${showCount(bytes)} (${showBytes(bytes)})`;
  const stated = (count: number): string => (count > 0 ? showCount(count) : "");
  const yesOrNo = (yes: boolean): string => (yes ? "yes" : "no");
  const [keys, rate, clock] = [filter.estimatedKeys(), filter.estimatedRate(), ifPossible(() => filter.clock())];
  const bound = rate > 0 ? ` (no filter has this rate in under ${showFixed(Math.abs(Math.log2(rate)), 2)})` : "";
  const all = {
    kind: geometry.kind,
    bytes: size(filter.payloadLen),
    "file bytes": size(filter.fileLen),
    cells: showCount(geometry.cells),
    hashes: String(geometry.hashes),
    layers: filter.layers > 1 ? String(filter.layers) : "",
    generations: stated(geometry.generations),
    duration: clock?.duration.toLocaleString("en-US") ?? "",
    now: clock?.now.toLocaleString("en-US") ?? "",
    hash: hasher.hash,
    seed: String(hasher.seed),
    secret: yesOrNo(hasher.hasSecret),
    "key type": hasher.keyType,
    "key length": stated(hasher.keyLength),
    "ignore case": yesOrNo(hasher.ignoreCase),
    unicode: hasher.unicode ?? "",
    prefix: stated(hasher.prefix),
    capacity: stated(geometry.capacity),
    "target rate": geometry.rate > 0 ? showRate(geometry.rate) : "",
    "estimated keys": showCount(keys),
    "estimated rate": showRate(rate),
    "bits per key": keys >= 0.5 ? showFixed((8 * filter.payloadLen) / keys, 2) + bound : "",
    exact: geometry.kind === "static" ? yesOrNo(filter.isExact()) : "",
    overfull: yesOrNo(filter.isOverfull()),
    ...metadataFact(filter.metadata()),
  };
  return Object.entries(all).filter(([, value]) => value !== "");
}
