// Files that carry a serial and a signature.

import { c } from "./abi.js";
import { bytes } from "./arguments.js";
import { output } from "./memory.js";

/** Checks that a file was signed with the key whose public half is this PEM text, and gives its serial. */
export function verifySignature(file: Uint8Array | ArrayBuffer, publicKey: string | Uint8Array): bigint {
  const key = typeof publicKey === "string" ? new TextEncoder().encode(publicKey) : bytes("publicKey", publicKey);
  const view = bytes("the file", file);
  return output({ serial: "u64" }, (out, arena) => c.bloomwire_verify_signature(arena.copy(view), view.length, arena.copy(key), key.length, out)).serial;
}

/** A file's serial, or 0 if it has none. This checks no signature. */
export function peekSerial(file: Uint8Array | ArrayBuffer): bigint {
  const view = bytes("the file", file);
  return output({ serial: "u64" }, (out, arena) => c.bloomwire_peek_serial(arena.copy(view), view.length, out)).serial;
}
