// Files, for Node.

import { randomUUID } from "node:crypto";
import { chmod, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { Filter } from "./filter.js";

/** Reads a filter file and checks it. */
export async function load(path: string | URL, secret?: Uint8Array): Promise<Filter> {
  return Filter.fromBytes(await readFile(path), secret);
}

/**
 * Writes the filter, as it is now, beside `path`, flushes it to disk and renames it to `path`. A crash
 * leaves the old file or the new one, and a process that has mapped the old one keeps it.
 */
export async function save(filter: Filter, path: string | URL): Promise<void> {
  const file = filter.toBytes();
  const folder = dirname(path instanceof URL ? fileURLToPath(path) : path);
  const draft = join(folder, `.bloomwire-${randomUUID()}`);
  const old = await stat(path).catch(() => undefined);
  try {
    await writeFile(draft, file, { flag: "wx", flush: true, mode: old?.mode });
    if (old) await chmod(draft, old.mode);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
