/* ---- The compiler and the CPU ---- */

#ifdef BLOOMWIRE_INLINE_KIND
#define BWI_READS(kind) (BLOOMWIRE_INLINE_KIND == BLOOMWIRE_KIND_##kind)
#define BWI_IS(f, name) ((void)(f), BWI_READS(name))
#else
#define BWI_READS(kind) 1
#define BWI_IS(f, name) ((f)->kind == BLOOMWIRE_KIND_##name)
#endif

#ifdef BLOOMWIRE_INLINE_HASH
#define BWI_KNOWS(hash) (BLOOMWIRE_INLINE_HASH == BLOOMWIRE_HASH_##hash)
#define BWI_USES(f, name) ((void)(f), BWI_KNOWS(name))
#else
#define BWI_KNOWS(hash) 1
#define BWI_USES(f, name) ((f)->hash == BLOOMWIRE_HASH_##name)
#endif

#ifndef BLOOMWIRE_INLINE_SPELLINGS
#ifdef BLOOMWIRE_INLINE_HASH
#define BLOOMWIRE_INLINE_SPELLINGS 0
#else
#define BLOOMWIRE_INLINE_SPELLINGS 1
#endif
#endif

#define BWI_SCORES (BWI_KNOWS(SIPHASH13) && !BLOOMWIRE_INLINE_SPELLINGS)

#if !BWI_READS(CLASSIC) && !BWI_READS(BLOCKED) && !BWI_READS(WINDOW) && !BWI_READS(STATIC)
#error "BLOOMWIRE_INLINE_KIND must be BLOOMWIRE_KIND_BLOCKED, _CLASSIC, _WINDOW or _STATIC"
#endif
#if !BWI_KNOWS(SIPHASH13) && !BWI_KNOWS(MIX64)
#error "BLOOMWIRE_INLINE_HASH must be BLOOMWIRE_HASH_SIPHASH13 or _MIX64"
#endif

/* 64-bit CPUs get the fastest code, and others the shortest. Tests set this to run both. */
#ifndef BWI_FAST
#if defined(_WIN64) || (defined(__SIZEOF_POINTER__) && __SIZEOF_POINTER__ >= 8)
#define BWI_FAST 1
#else
#define BWI_FAST 0
#endif
#endif

#ifndef BLOOMWIRE_INLINE_BLOCKLISTS
#define BLOOMWIRE_INLINE_BLOCKLISTS (BWI_FAST && BLOOMWIRE_INLINE_SPELLINGS)
#endif

/* Whether a filter holds domains or addresses. */
#define BWI_LISTS(f) (BLOOMWIRE_INLINE_BLOCKLISTS && (f)->flags & BWI_BLOCKLIST)

#if defined(__GNUC__)
#define BWI_INLINE static inline __attribute__((always_inline, unused))
#define BWI_CALLED static __attribute__((noinline, unused))
#define BWI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define BWI_ASSUME(fact) ((fact) ? (void)0 : __builtin_unreachable())
#define BWI_MUST_USE __attribute__((warn_unused_result))
#else
#define BWI_INLINE static inline
#define BWI_CALLED static inline
#define BWI_LIKELY(condition) (condition)
#define BWI_ASSUME(fact) ((void)0)
#define BWI_MUST_USE
#endif

#if BWI_FAST
#define BWI_HELPER BWI_INLINE
typedef uint64_t bwi_offset;
#else
#define BWI_HELPER BWI_CALLED
typedef uint32_t bwi_offset;
#endif

#ifdef __cplusplus
#define BWI_AS(type, value) static_cast<type>(value)
#define BWI_NULL nullptr
#else
#define BWI_AS(type, value) ((type)(value))
#define BWI_NULL NULL
#endif
#define BWI_U32(value) BWI_AS(uint32_t, value)
#define BWI_U64(value) BWI_AS(uint64_t, value)

/* An AVR would copy constant tables into its RAM. */
#ifdef __AVR__
#include <avr/pgmspace.h>
#define BWI_TABLE PROGMEM
#define BWI_ENTRY(table, index) pgm_read_dword(&(table)[index])
#else
#define BWI_TABLE
#define BWI_ENTRY(table, index) ((table)[index])
#endif

#if defined(__AVX512F__)
#define BWI_AVX512
#include <immintrin.h>
#elif defined(__AVX2__)
#define BWI_AVX2
#include <immintrin.h>
#elif defined(__ARM_NEON) && defined(__aarch64__) && !defined(__ARM_BIG_ENDIAN)
#define BWI_NEON
#include <arm_neon.h>
#endif
