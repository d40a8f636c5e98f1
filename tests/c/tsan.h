/* Instrumented Rust calls these, and GCC 12's ThreadSanitizer lacks them. It does watch the
 * functions that they pass on to. */

#include <string.h>

#ifdef __cplusplus
#define FALLBACK extern "C" __attribute__((weak))
#else
#define FALLBACK __attribute__((weak))
#endif

FALLBACK void *__tsan_memcpy(void *to, const void *from, size_t n) { return memcpy(to, from, n); }
FALLBACK void *__tsan_memmove(void *to, const void *from, size_t n) { return memmove(to, from, n); }
FALLBACK void *__tsan_memset(void *to, int byte, size_t n) { return memset(to, byte, n); }
