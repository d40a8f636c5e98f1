/* Mbed TLS, cut down to a small SHA-256. */
#define MBEDTLS_SHA256_C
#define MBEDTLS_SHA256_SMALLER
#define MBEDTLS_DEPRECATED_REMOVED
