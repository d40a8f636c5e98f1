// Files, for Node.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createReadStream, type Stats } from "node:fs";
import { open, readlink, rename, rm, stat, writeFile, type FileHandle } from "node:fs/promises";
import { dirname, isAbsolute, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { c } from "./abi.js";
import { noMore } from "./arguments.js";
import { Filter } from "./filter.js";
import { output } from "./memory.js";
import { verifySignature } from "./signed.js";

const HEADER_BYTES = 64;
/** What a file system answers when it does not offer a call. */
const NOT_OFFERED = ["EINVAL", "ENOSYS", "ENOTSUP", "ENOTTY", "EPERM"];

/** Reads a filter file and checks it. */
export async function load(path: string | URL, secret?: Uint8Array, ...rest: never[]): Promise<Filter> {
  noMore("load", rest);
  return Filter.fromBytes(await read(path), secret);
}

/** Reads a file that must have been signed with the key whose public half is this PEM text. */
export async function loadSigned(
  path: string | URL,
  publicKey: string | Uint8Array,
  secret?: Uint8Array,
  ...rest: never[]
): Promise<{ filter: Filter; serial: bigint }> {
  noMore("loadSigned", rest);
  const file = await read(path);
  return { serial: verifySignature(file, publicKey), filter: Filter.fromBytes(file, secret) };
}

async function read(path: string | URL): Promise<Uint8Array> {
  const pieces: Buffer[] = [];
  let [len, fileLen] = [0, Infinity];
  // The header says where to stop, so that an endless stream is refused or ends.
  for await (const piece of createReadStream(path, { highWaterMark: 1 << 20 })) {
    pieces.push(piece);
    len += piece.length;
    if (fileLen === Infinity && len >= HEADER_BYTES) fileLen = lengthOf(Buffer.concat(pieces, HEADER_BYTES));
    if (len >= fileLen) break;
  }
  return Buffer.concat(pieces);
}

function lengthOf(header: Uint8Array): number {
  return Number(output({ len: "u64" }, (out, arena) => c.bloomwire_peek_file_len(arena.copy(header), HEADER_BYTES, out)).len);
}

/**
 * Writes the filter, as it is now, beside `path`, flushes it to disk and renames it to `path`. A crash
 * leaves the old file or the new one, and a process that has mapped the old one keeps it. A symbolic
 * link stays a link, and a pipe or a device is written to.
 */
export async function save(filter: Filter, path: string | URL, ...rest: never[]): Promise<void> {
  noMore("save", rest);
  const file = filter.toBytes();
  const name = path instanceof URL ? fileURLToPath(path) : path;
  const old = await unless(["ENOENT"], stat(name));
  if (old && !old.isFile()) return writeFile(name, file);

  const target = await followLinks(name);
  const draft = beside(target, `.bloomwire-${randomUUID()}`);
  try {
    await withFile(open(draft, "wx", old && old.mode & 0o700), async (handle) => {
      if (old) await inherit(handle, draft, target, old);
      await handle.writeFile(file);
      await unless(NOT_OFFERED, handle.sync());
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

/** Widens the access to a draft, which only its owner has so far, to that of the old file and no further. */
async function inherit(handle: FileHandle, draft: string, old: string, { uid, gid, mode }: Stats): Promise<void> {
  // Only root may give a file away, but any member may keep its group.
  await handle
    .chown(uid, gid)
    .catch(() => handle.chown(-1, gid))
    .catch(() => undefined);
  const sameGroup = (await handle.stat()).gid === gid;
  // With an ACL, the group's bits are the ACL's mask. Node has no call for ACLs, and GNU's cp copies them.
  if (process.platform === "linux" && sameGroup && mode & 0o070) {
    await promisify(execFile)("cp", ["--attributes-only", "--preserve=mode", "--", old, draft]).catch(() => undefined);
  }
  await unless(NOT_OFFERED, handle.chmod(sameGroup ? mode : mode & ~0o070));
}
