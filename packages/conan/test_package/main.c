#include <bloomwire.h>

int main(void) {
    static uint8_t memory[BLOOMWIRE_BLOCKED_BYTES(1024)];
    const bloomwire_geometry geometry = {.kind = BLOOMWIRE_KIND_BLOCKED, .hashes = 8, .cells = 1024};
    bloomwire_filter users;
    return bloomwire_init(&users, &geometry, NULL, memory, sizeof memory) != BLOOMWIRE_OK ||
           bloomwire_insert(&users, "ada", 3) != BLOOMWIRE_ABSENT ||
           bloomwire_contains(&users, "ada", 3) != BLOOMWIRE_MAYBE ||
           bloomwire_contains(&users, "bob", 3) != BLOOMWIRE_ABSENT;
}
