/* The door's cryptography: SHA-256 from Mbed TLS, and ECDSA from micro-ecc. */
#include "door.h"
#include "mbedtls/sha256.h"
#include "uECC.h"

/* The point's x and y, which are the last 64 bytes of `openssl pkey -pubout -outform DER`. */
static const uint8_t public_key[64] = {
#include "public_key.inc"
};

static mbedtls_sha256_context sha256;

static void start(void *hash) { (void)mbedtls_sha256_starts_ret(hash, 0); }

static void update(void *hash, const void *bytes, size_t len) {
    (void)mbedtls_sha256_update_ret(hash, bytes, len);
}

static int32_t verify(void *hash, const uint8_t *signature) {
    uint8_t digest[32];
    return mbedtls_sha256_finish_ret(hash, digest) == 0 &&
           uECC_verify(public_key, digest, sizeof digest, signature, uECC_secp256r1());
}

const bloomwire_verifier door_verifier = {start, update, verify, &sha256};
