// Usage: node scripts/embed.js FILE.wasm
// Writes the module as dist/binary.js, so that no loader or bundler has to find a second file.
// Also writes src/codes.ts, the type of the C header's error names.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const LIMIT = 208 * 1024;

const wasm = readFileSync(process.argv[2]);
const source = `export default "${wasm.toString("base64")}";\n`;
const [gzipped, shipped] = [wasm, source].map((form) => gzipSync(form).length);
console.log(`wasm: ${wasm.length} bytes, ${gzipped} gzipped, ${shipped} as gzipped base64`);
if (Math.max(gzipped, shipped) >= LIMIT) throw new Error(`the gzipped wasm must stay under ${LIMIT} bytes`);
mkdirSync("dist", { recursive: true });
writeFileSync("dist/binary.js", source);

const header = readFileSync("../../include/bloomwire.h", "utf8");
const codes = Array.from(header.matchAll(/#define BLOOMWIRE_ERROR_(\w+)/g), (match) => `"${match[1]}"`);
const comment = "/** Why the library refused. Later releases may add codes. */";
writeFileSync("src/codes.ts", `${comment}\nexport type ErrorCode = ${codes.join(" | ")};\n`);
