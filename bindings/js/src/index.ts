import { c, textAt } from "./abi.js";

export type { BuildOptions } from "./builder.js";
export type { ErrorCode } from "./codes.js";
export type { Digest } from "./digest.js";
export { BloomwireError } from "./error.js";
export { Filter, type Clock } from "./filter.js";
export { Geometry, KINDS, KNOWN_KINDS, plan, supports, textbook } from "./geometry.js";
export type { Ability, GeometryFields, Kind, Sizing, Textbook } from "./geometry.js";
export type { Hasher, HasherOptions, HashFunction, KeyType, Unicode } from "./hasher.js";
export type { Key, Keys } from "./keys.js";

/** The library's version, such as "1.2.3". */
export const VERSION: string = textAt(c.bloomwire_version());
