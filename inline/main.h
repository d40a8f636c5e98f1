/*
 * Bloomwire in one header: it queries and builds filters with no library, heap or floating point,
 * on any CPU that has a C99 or C++11 compiler. Licence: MIT OR Apache-2.0.
 *
 *     bloomwire_inline f;
 *     if (bloomwire_inline_open(&f, file, len, NULL) != BLOOMWIRE_OK) { refuse the file }
 *     if (bloomwire_inline_contains(&f, key, key_len) == BLOOMWIRE_ABSENT) { skip the lookup }
 *
 * Results are those of bloomwire.h: errors are negative and BLOOMWIRE_ABSENT is 0, so no error can
 * read as "absent". The functions for users start with bloomwire_inline_. Names that start with
 * bwi_ or BWI_, and the fields of an open filter, are private.
 *
 * It builds classic, blocked and window filters, and also reads static ones, hashed with
 * SipHash-1-3 or mix64. Another kind gives BLOOMWIRE_ERROR_MISMATCH_KIND, and another hash
 * BLOOMWIRE_ERROR_MISMATCH_HASH. To compile in only one of either, define its macro before
 * including this file:
 *
 *     #define BLOOMWIRE_INLINE_KIND BLOOMWIRE_KIND_BLOCKED
 *     #define BLOOMWIRE_INLINE_HASH BLOOMWIRE_HASH_SIPHASH13
 *
 * Naming the hash also leaves out the parsers that make the text "42" and the number 42 one key.
 * Text that needs them then gives BLOOMWIRE_ERROR_NO_SPELLINGS. To keep them, or to leave them out
 * of any build, define BLOOMWIRE_INLINE_SPELLINGS as 1 or 0.
 *
 * On a 64-bit CPU, a build with those parsers also reads filters of domains or addresses. Other
 * builds refuse such a file with BLOOMWIRE_ERROR_UNKNOWN_FLAGS, unless BLOOMWIRE_INLINE_BLOCKLISTS
 * is defined as 1.
 *
 * `cargo xtask header` joins the files of the folder `inline` into bloomwire_inline.h.
 */

#ifndef BLOOMWIRE_INLINE_H
#define BLOOMWIRE_INLINE_H

#include <stddef.h>
#include <stdint.h>

#include "codes.h"

#include "platform.h"

#include "types.h"

#include "arithmetic.h"

#include "crc.h"

#include "hashes.h"

#include "spellings.h"

#include "keys.h"

#include "line.h"

#include "bloom.h"

#include "static.h"

#include "open.h"

#include "digests.h"

#include "blocklist.h"

#include "query.h"

#include "change.h"

#include "build.h"

#include "bare.h"

#endif /* BLOOMWIRE_INLINE_H */

#include "borrow.h"
