// See README.md.

import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { argv, stdout } from "node:process";

import { Filter, KINDS, plan } from "bloomwire";
import { load, save } from "bloomwire/node";

const HASHERS = {
  text: { secret: Buffer.from("sixteen  letters"), ignoreCase: true },
  int: { hash: "xxh3", seed: 2n ** 64n - 2n, keyType: "int", keyLength: 8 },
};

function keys(keyType, ending) {
  const lines = readFileSync(keyType + ending, "utf8").split("\n").slice(0, -1);
  return keyType === "text" ? lines : lines.map(BigInt);
}

const [mode, ...names] = argv.slice(2);
if (mode === "write") {
  for (const kind of KINDS) {
    for (const [keyType, hasher] of Object.entries(HASHERS)) {
      const filter = Filter.create(plan({ kind, keys: kind === "scalable" ? 100 : 1000, rate: 0.01 }), hasher);
      filter.setMetadata(keyType === "text" ? "list 7" : "");
      filter.insertBatch(keys(keyType, ".txt"));
      await save(filter, `${names[0]}-${kind}-${keyType}.bloom`);
    }
  }
} else {
  const probes = keys(mode, "-probes.txt");
  for (const name of names) {
    const filter = await load(name, HASHERS[mode].secret);
    stdout.write(filter.containsBatch(probes).join("") + "\n");
  }
}
