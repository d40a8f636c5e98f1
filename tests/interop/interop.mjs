// See README.md.

import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { stdout } from "node:process";

import { Filter, plan, tuple } from "bloomwire";
import { load, save } from "bloomwire/node";

const lines = (source) => readFileSync(source, "utf8").split("\n").slice(0, -1);

function build(kind, size, hasher, way, keys, never) {
  if (kind === "static") return Filter.buildStatic(keys, 0.01, { ...hasher, exclude: never });
  const made = Filter.create(plan({ kind, keys: size, rate: 0.01 }), hasher);
  if (kind === "timed") made.startClock(1000, 5000);
  if (way === "digest") for (const key of keys) made.insert(made.digest(key));
  else made.insertBatch(keys);
  made.insertBatch(never);
  for (const key of never) made.remove(key);
  if (kind === "timed") made.advance(5600);
  return made;
}

for (const line of lines(0)) {
  const [name, kind, size, hash, seed, keyed, ignoreCase, unicode, prefix, keyLength, keyType, way] = line.split(" ");
  const hasher = {
    hash,
    seed: BigInt(seed),
    secret: keyed === "1" ? Buffer.from("sixteen  letters") : undefined,
    ignoreCase: ignoreCase === "1",
    unicode: [undefined, "nfc", "caseless"][unicode],
    prefix: Number(prefix),
    keyLength: Number(keyLength),
    keyType,
  };
  const keyOf = way === "tuple" ? (text) => tuple(text, -42) : keyType === "int" ? BigInt : String;
  const listed = (ending) => lines(`${name}.${ending}`).map(keyOf);
  const made = build(kind, Number(size), hasher, way, listed("keys"), listed("never"));
  made.setMetadata("list 7");
  await save(made, `javascript-${name}.bloom`);

  const [loaded, probes] = [await load(`rust-${name}.bloom`, hasher.secret), listed("probes")];
  const answers = kind === "timed" ? probes.map((key) => Number(loaded.containsAt(key, 6000))) : loaded.containsBatch(probes);
  stdout.write(answers.join("") + "\n");
}
