import { c, textAt } from "./abi.js";

export type { Amendment, BuildOptions } from "./builder.js";
export type { Clock } from "./clock.js";
export type { Digest } from "./digest.js";
export { BloomwireError } from "./error.js";
export { Filter, type FilterOptions, type FilterRequest } from "./filter.js";
export { Geometry, KINDS, plan, supports, textbook } from "./geometry.js";
export type { GeometryFields, Sizing, Textbook } from "./geometry.js";
export type { Hasher, HasherOptions } from "./hasher.js";
export type { Key, Keys } from "./keys.js";
export type { Ability, ClockUnit, ErrorCode, HashFunction, KeyType, Kind, Unicode } from "./names.js";
export { peekSerial, verifySignature } from "./signed.js";
export { tuple, type Tuple, type Value } from "./tuple.js";

/** The library's version, such as "1.2.3". */
export const VERSION: string = textAt(c.bloomwire_version());
