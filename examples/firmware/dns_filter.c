/* A router that refuses DNS questions for advertisers' names. The host builds the filter from a
   blocklist, and `bloomwire emit` turns it into dns_filter_data.c. */
#include "bloomwire.h"
#include "board.h"

extern const uint8_t dns_filter[];
extern const size_t dns_filter_len;

static bloomwire_filter blocked;

/* The question's name follows a header of 12 bytes. Each label has its length before it, and a
   zero ends the name. The filter takes the name in that form, so nothing is copied here. */
static bool may_resolve(const uint8_t *message, size_t len) {
    size_t end = 12;
    while (end < len && message[end] != 0) end += 1 + message[end];
    return end < len && bloomwire_contains(&blocked, message + 12, end + 1 - 12) == BLOOMWIRE_ABSENT;
}

/* A question for the IPv4 address of a name. */
#define QUESTION(name) "\x12\x34\1\0\0\1\0\0\0\0\0\0" name "\0\0\1\0\1"
#define MAY_RESOLVE(name) may_resolve((const uint8_t *)QUESTION(name), sizeof QUESTION(name) - 1)

int main(void) {
    board_require(bloomwire_view_with(&blocked, bloomwire_use_static(),
                                      bloomwire_use_siphash13_blocklist(), dns_filter,
                                      dns_filter_len, NULL) == BLOOMWIRE_OK,
                  "opening the list in flash");
    board_require(!MAY_RESOLVE("\4ads7\7example"), "refusing a listed name");
    board_require(!MAY_RESOLVE("\2EU\3cdn\4ADS7\7example"), "refusing a name under it");
    board_require(MAY_RESOLVE("\3www\2ok\4ads7\7example"), "passing an exception");
    board_require(MAY_RESOLVE("\3www\4news\7example"), "passing another name");
    board_print("refused 2 of 4 questions\n");
    return 0;
}
