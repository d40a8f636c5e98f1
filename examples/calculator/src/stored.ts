// A filter from a file: what `bloomwire info` says of it, and keys as `bloomwire query` reads them.

import { peekSerial, type Filter, type Key, type KeyType } from "bloomwire";

import { ifPossible, Unreadable } from "./attempt.js";
import { showBytes, showCount, showFixed, showRate } from "./show.js";
import { clockFacts } from "./times.js";

const STAMP = { flagAt: 7, flag: 32, bytes: 128, signatureAt: 64 };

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
  if (keyType !== "int") return text.toWellFormed();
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

/** What a file has and its filter does not. */
export interface Stamp {
  serial: bigint;
  signed: boolean;
  bytes: number;
}

export function stampOf(file: Uint8Array, filter: Filter): Stamp {
  if (!((file[STAMP.flagAt] ?? 0) & STAMP.flag)) return { serial: 0n, signed: false, bytes: 0 };
  // The stamp is where a plain file's payload starts.
  const stamp = file.subarray(filter.fileLen - filter.payloadLen).subarray(0, STAMP.bytes);
  return { serial: peekSerial(file), signed: stamp.subarray(STAMP.signatureAt).some(Boolean), bytes: STAMP.bytes };
}

/** The facts that apply, by name. */
export function facts(filter: Filter, stamp: Stamp): [name: string, value: string][] {
  const { geometry, hasher } = filter;
  const elastic = geometry.kind === "elastic";
  const size = (bytes: number): string => `${showCount(bytes)} (${showBytes(bytes)})`;
  const stated = (count: number): string => (count > 0 ? showCount(count) : "");
  const yesOrNo = (yes: boolean): string => (yes ? "yes" : "no");
  const [keys, rate, clock] = [filter.estimatedKeys(), filter.estimatedRate(), ifPossible(() => filter.clock())];
  const bound = rate > 0 ? ` (no filter has this rate in under ${showFixed(Math.abs(Math.log2(rate)), 2)})` : "";
  const all = {
    kind: geometry.kind,
    bytes: size(filter.payloadLen),
    "file bytes": size(filter.fileLen + stamp.bytes),
    ...(elastic
      ? { "fingerprint bits": String(geometry.hashes), removable: yesOrNo(geometry.cells > 1) }
      : { cells: showCount(geometry.cells), hashes: String(geometry.hashes) }),
    layers: filter.layers > 1 ? String(filter.layers) : "",
    generations: stated(geometry.generations),
    ...(clock && clockFacts(clock)),
    hash: hasher.hash,
    seed: String(hasher.seed),
    secret: yesOrNo(hasher.hasSecret),
    "key type": hasher.keyType,
    "key length": stated(hasher.keyLength),
    "ignore case": yesOrNo(hasher.ignoreCase),
    unicode: hasher.unicode ?? "",
    verbatim: yesOrNo(hasher.verbatim),
    prefix: stated(hasher.prefix),
    [elastic ? "max keys" : "capacity"]: stated(geometry.capacity),
    "target rate": geometry.rate > 0 ? showRate(geometry.rate) : "",
    "estimated keys": showCount(keys),
    "estimated rate": showRate(rate),
    "bits per key": keys >= 0.5 ? showFixed((8 * filter.payloadLen) / keys, 2) + bound : "",
    exact: geometry.kind === "static" ? yesOrNo(filter.isExact()) : "",
    overfull: yesOrNo(filter.isOverfull()),
    serial: stamp.serial > 0 ? String(stamp.serial) : "",
    signed: yesOrNo(stamp.signed),
    ...metadataFact(filter.metadata()),
  };
  return Object.entries(all).filter(([, value]) => value !== "");
}
