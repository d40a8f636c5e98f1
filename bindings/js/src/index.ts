import { c, textAt } from "./abi.js";

export { BloomwireError, type ErrorCode } from "./error.js";
export { Filter } from "./filter.js";
export { Geometry, KINDS, plan, textbook } from "./geometry.js";
export type { GeometryFields, Kind, Sizing, Textbook } from "./geometry.js";
export type { Hasher, HasherOptions, HashFunction, KeyType } from "./hasher.js";
export type { Key, Keys } from "./keys.js";

/** The library's version, such as "1.2.3". */
export const VERSION: string = textAt(c.bloomwire_version());
