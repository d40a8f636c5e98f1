import assert from "node:assert/strict";
import { test } from "node:test";

import { build } from "esbuild";

const { outputFiles } = await build({ entryPoints: ["src/numbers.ts"], bundle: true, format: "esm", write: false });
const { readBytes, readCount, readHashes, readRate } = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);

function assertReads(read, spellings, value) {
  for (const text of spellings.split("|")) assert.equal(read(text), value, text);
}

function assertRefuses(read, spellings, message) {
  for (const text of spellings.split("|")) assert.throws(() => read(text), message, text);
}

test("a count has many spellings", () => {
  assertReads(readCount, "1000000|1,000,000|1_000_000|1 000 000|1'000'000|1’000’000|10,00,000|+1000000|1000000.0|1,000,000.00", 1e6);
  assertReads(readCount, "1e6|1E+06|1.00E+06|10^6|10⁶|1×10^6|1 x 10⁶|1M|1m|1 M|1000k|1,000k|.001G|1 million", 1e6);
  assertReads(readCount, " 1000000\t|1\u00a0000\u202f000|\ufeff1M\u200b|１，０００，０００", 1e6);
  assertReads(readCount, "4.1M|4.1e6", 4_100_000);
  assertReads(readCount, "2bn|2 Billion|2G", 2e9);
  assertReads(readCount, "2^20|2²⁰", 1_048_576);
});

test("a doubtful count gets a message that names the cause", () => {
  assertRefuses(readCount, "1,5M|0,500M|10,00|1.000,5k|1 5|1,", /Group digits/);
  assertRefuses(readCount, "1.000|1.000.000|2.5|1.2345k|15e-1", /whole number/);
  assertRefuses(readCount, "1B|2.5b", /bytes or billions/);
  assertRefuses(readCount, "-5|−5", /negative/);
  assertRefuses(readCount, "0|1e-3", /at least 1/);
  assertRefuses(readCount, "1e30|1e999|2^64", /past what/);
  assertRefuses(readCount, "ten|1MB|0x10|1%|1e|110^6|NaN|Infinity|.|<b>", /Write it like/);
  assertRefuses(readCount, "9".repeat(1e6), /too long/);
});

test("sizes are decimal or binary, in bytes unless they say bits", () => {
  assertReads(readBytes, "65536|65,536 B|64KiB|64 kib|64Ki|65536 bytes|524288 bits|512 Kibit|2^16", 65_536);
  assertReads(readBytes, "1.5MB|1.5 mb|1.5M|1500kB|12 Mbit", 1_500_000);
  assertRefuses(readBytes, "1,5 MB|1.000|1 iB|1 MiBs|0|1 bit|-1", Error);
});

test("a percentage is exactly its fraction", () => {
  assertReads(readRate, "0.007|.007|0,007|0.7%|0,7 %|０．７％|7e-3|7E−03|7×10⁻³|7/1000|7 in 1,000|7 in 1k|7000ppm", 0.007);
  assertReads(readRate, "1e-4%|10^-6|1 in 1 million|1 in a million|One in a million|1 in million|1,000 ppb", 1e-6);
  assertReads(readRate, "1,000 ppm|1 000ppm|1k ppm|1e3 ppm|10³ ppm|1,000 in 1M|1k/1M|0,5 in 500|0,100 %", 0.001);
  assertReads(readRate, "1,5 ppm|1.5ppm", 1.5e-6);
  assertReads(readRate, "2^-10|2⁻¹⁰|1/2^10", 1 / 1024);
  assertRefuses(readRate, "1.000 ppm|1.000 in 1M", /separate thousands/);
  assertRefuses(readRate, "0|1|5|100%|-0.1|1e-999|2/1", /above 0 and below 1/);
  assertRefuses(readRate, "%|NaN|one|1%%|0.0.1", /Write it like/);
  assertRefuses(readRate, "1/0|1 in 1.000", Error);
});

test("a hash count is from 1 to 64", () => {
  assertReads(readHashes, "7| 7 |７", 7);
  assertRefuses(readHashes, "0|65|6.6|-1|k", /1 to 64/);
});
