// Files, for Node.

import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { open, readFile, readlink, rename, rm, stat, writeFile, type FileHandle } from "node:fs/promises";
import { dirname, isAbsolute, sep } from "node:path";
import { fileURLToPath } from "node:url";

import { Filter } from "./filter.js";

/** Reads a filter file and checks it. */
export async function load(path: string | URL, secret?: Uint8Array): Promise<Filter> {
  return Filter.fromBytes(await readFile(path), secret);
}

/**
 * Writes the filter, as it is now, beside `path`, flushes it to disk and renames it to `path`. A crash
 * leaves the old file or the new one, and a process that has mapped the old one keeps it. A symbolic
 * link stays a link, and a pipe or a device is written to.
 */
export async function save(filter: Filter, path: string | URL): Promise<void> {
  const file = filter.toBytes();
  const name = path instanceof URL ? fileURLToPath(path) : path;
  const old = await unless(["ENOENT"], stat(name));
  if (old && !old.isFile()) return writeFile(name, file);

  const target = await followLinks(name);
  const draft = beside(target, `.bloomwire-${randomUUID()}`);
  try {
    await withFile(open(draft, "wx", old?.mode), async (handle) => {
      if (old) await inherit(handle, old);
      await handle.writeFile(file);
      await handle.sync();
    });
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
  // The new file is in place by now, and not every system can sync a folder.
  await withFile(open(dirname(target)), (folder) => folder.sync()).catch(() => undefined);
}

async function unless<T>(codes: string[], work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

async function withFile(opening: Promise<FileHandle>, use: (handle: FileHandle) => Promise<void>): Promise<void> {
  const handle = await opening;
  await use(handle).finally(() => handle.close());
}

/** Not `join`, which would cancel a ".." against a folder that is itself a link. */
function beside(path: string, name: string): string {
  return isAbsolute(name) ? name : dirname(path) + sep + name;
}

/** Unlike `realpath`, this reaches a target that does not exist yet. `stat` has refused any loop. */
async function followLinks(path: string): Promise<string> {
  const target = await unless(["EINVAL", "ENOENT"], readlink(path));
  return target === undefined ? path : followLinks(beside(path, target));
}

async function inherit(handle: FileHandle, { uid, gid, mode }: Stats): Promise<void> {
  // Only root may give a file away, but any member may keep its group.
  await handle
    .chown(uid, gid)
    .catch(() => handle.chown(-1, gid))
    .catch(() => undefined);
  await handle.chmod(mode);
}
