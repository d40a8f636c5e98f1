/* A door controller with a list of revoked badges in its flash. The host builds the filter, and
   `bloomwire emit` turns it into deny_list_data.c. */
#include "bloomwire.h"
#include "board.h"

extern const uint8_t deny_list[];
extern const size_t deny_list_len;

static bloomwire_filter revoked;

/* Checks both CRCs. The file is queried where it lies, so it must stay there. */
static bool open_list(const void *file, size_t len) {
    return bloomwire_view_with(&revoked, bloomwire_use_blocked(), bloomwire_use_siphash13(),
                               file, len, NULL) == BLOOMWIRE_OK;
}

/* An error is never BLOOMWIRE_ABSENT, so without a good list the door stays shut. */
static bool may_enter(const char *badge, size_t len) {
    return bloomwire_contains(&revoked, badge, len) == BLOOMWIRE_ABSENT;
}

/* Shows the door badge-00000 and those after it, and counts the refusals. */
static uint32_t refusals(uint32_t first, uint32_t count) {
    uint32_t refused = 0;
    for (uint32_t number = first; number < first + count; number++) {
        char badge[] = "badge-00000";
        for (uint32_t rest = number, place = 10; rest; rest /= 10) badge[place--] += rest % 10;
        refused += !may_enter(badge, sizeof badge - 1);
    }
    return refused;
}

int main(void) {
    enum { REVOKED = 2000, INNOCENT = 20000 }; /* the list holds the first 2,000 badges */

    board_require(open_list(deny_list, deny_list_len), "opening the list in flash");
    board_require(refusals(0, REVOKED) == REVOKED, "refusing every revoked badge");
    uint32_t wronged = refusals(REVOKED, INNOCENT);
    board_require(wronged < INNOCENT / 80, "refusing about 1% of the others");
    board_print_number(wronged);
    board_print(" of 20000 innocent badges were refused\n");

    /* A new list can arrive by radio, after a message's type byte and so at an odd address. */
    static _Alignas(4) uint8_t message[4096];
    board_require(deny_list_len < sizeof message, "fitting the list in a message");
    for (size_t i = 0; i < deny_list_len; i++) message[1 + i] = deny_list[i];
    board_require(open_list(&message[1], deny_list_len), "opening the list at an odd address");
    board_require(refusals(0, REVOKED + INNOCENT) == REVOKED + wronged, "answering the same there");

    bloomwire_free(&revoked);
    message[1000] ^= 1;
    board_require(!open_list(&message[1], deny_list_len), "refusing a damaged list");
    board_require(refusals(REVOKED, 100) == 100, "staying shut without a list");
    return 0;
}
