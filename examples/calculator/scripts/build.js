// Usage: node scripts/build.js FILE.html
// Puts the script, the wasm, the styles and the fonts into one file.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

import { build } from "esbuild";

const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.tsx", "src/style/page.css"],
  bundle: true,
  minify: true,
  target: "es2022",
  loader: { ".woff2": "dataurl" },
  metafile: true,
  write: false,
  outdir: "unused",
});
const [script, style] = [".js", ".css"].map((end) => outputFiles.find(({ path }) => path.endsWith(end)).text);

const allow = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
const policy = [
  "default-src 'none'",
  `script-src ${allow(script)} 'wasm-unsafe-eval'`,
  `style-src ${allow(style)}`,
  "font-src data:",
  "img-src data:",
  "form-action 'none'",
  "base-uri 'none'",
].join("; ");

const packages = Object.keys(metafile.inputs).flatMap((path) => /(?<=^node_modules\/)(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
const licences = [
  `Bloomwire (MIT OR Apache-2.0)\n\n${readFileSync("../../LICENSE-MIT", "utf8")}`,
  readFileSync("../../bindings/js/LICENSE-THIRD-PARTY", "utf8"),
  ...Array.from(new Set(packages), (name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`),
].join("\n\n").replace(/--(?=!?>)/g, "- -"); // they stand in an HTML comment

const parts = { script, style, policy, licences };
const page = readFileSync("src/page.html", "utf8").replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]);
mkdirSync(dirname(process.argv[2]), { recursive: true });
writeFileSync(process.argv[2], page);
