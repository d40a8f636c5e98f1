/* A door controller with a list of revoked badges in its flash. The host builds the filter, and
   `bloomwire emit` turns it into deny_list_data.c. The list is exact: it was also given every badge
   that is still good, so none of those is ever refused. */
#include "bloomwire.h"
#include "board.h"

extern const uint8_t deny_list[];
extern const size_t deny_list_len;

static bloomwire_filter revoked;

/* Checks both CRCs. The file is queried where it lies, so it must stay there. */
static bool open_list(const void *file, size_t len) {
    return bloomwire_view_with(&revoked, bloomwire_use_static(), bloomwire_use_siphash13(),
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
    enum { REVOKED = 2000, GOOD = 20000 }; /* the first 2,000 badges, and the rest that were issued */

    board_require(open_list(deny_list, deny_list_len), "opening the list in flash");
    board_require(refusals(0, REVOKED) == REVOKED, "refusing every revoked badge");
    board_require(refusals(REVOKED, GOOD) == 0, "refusing no good badge");
    board_print("0 of 20000 good badges were refused\n");
    board_require(refusals(REVOKED + GOOD, 8000) < 120, "refusing about 1% of badges issued later");

    /* A new list can arrive by radio, after a message's type byte and so at an odd address. */
    static _Alignas(4) uint8_t message[4096];
    board_require(deny_list_len < sizeof message, "fitting the list in a message");
    for (size_t i = 0; i < deny_list_len; i++) message[1 + i] = deny_list[i];
    board_require(open_list(&message[1], deny_list_len), "opening the list at an odd address");
    board_require(refusals(0, REVOKED + GOOD) == REVOKED, "answering the same there");

    bloomwire_free(&revoked);
    message[1000] ^= 1;
    board_require(!open_list(&message[1], deny_list_len), "refusing a damaged list");
    board_require(refusals(REVOKED, 100) == 100, "staying shut without a list");
    return 0;
}
