// Usage: node scripts/embed.js FILE.wasm
// Writes the module as dist/binary.js, so that no loader or bundler has to find a second file.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const LIMIT = 368 * 1024;

const wasm = readFileSync(process.argv[2]);
const source = `export default "${wasm.toString("base64")}";\n`;
const [gzipped, shipped] = [wasm, source].map((form) => gzipSync(form).length);
console.log(`wasm: ${wasm.length} bytes, ${gzipped} gzipped, ${shipped} as gzipped base64`);
if (Math.max(gzipped, shipped) >= LIMIT) throw new Error(`the gzipped wasm must stay under ${LIMIT} bytes`);
mkdirSync("dist", { recursive: true });
writeFileSync("dist/binary.js", source);
