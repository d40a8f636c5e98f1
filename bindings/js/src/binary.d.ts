/** The wasm build of libbloomwire in base64, which scripts/embed.js writes. */
declare const base64: string;
export default base64;
