// A door that refuses revoked badges. Type a badge's name into the serial monitor.
//
// The list stays in flash. After changing revoked.txt, renew revoked.h on your computer:
//
//     bloomwire build revoked.txt -p 0.1% --kind blocked -o revoked.bloom
//     bloomwire emit revoked.bloom --lang arduino --name revoked -o revoked.h

#define BLOOMWIRE_INLINE_KIND BLOOMWIRE_KIND_BLOCKED
#define BLOOMWIRE_INLINE_HASH BLOOMWIRE_HASH_SIPHASH13
#define BLOOMWIRE_INLINE_SPELLINGS 1  // A badge may be a number, a UUID or an address.
#include <bloomwire_inline.h>

#include "revoked.h"

bloomwire_inline list;

// Every Arduino core has memcpy_P, whether or not its flash needs it.
int32_t readList(void *, uint64_t offset, void *buffer, size_t len) {
  if (offset + len > sizeof revoked) return -1;
  memcpy_P(buffer, revoked + offset, len);
  return 0;
}

// An error is never BLOOMWIRE_ABSENT, so without a good list the door stays shut.
void present(const char *badge) {
  const bool mayEnter = bloomwire_inline_contains(&list, badge, strlen(badge)) == BLOOMWIRE_ABSENT;
  Serial.print(badge);
  Serial.println(mayEnter ? F(": welcome") : F(": refused"));
}

void setup() {
  Serial.begin(9600);
  if (bloomwire_inline_external(&list, readList, NULL, NULL) != BLOOMWIRE_OK) {
    Serial.println(F("The list is damaged."));
  }
  present("badge-00042");
  present("badge-00043");
}

void loop() {
  static char badge[33];
  static size_t len;
  const int letter = Serial.read();
  if (letter == '\n' || letter == '\r') {
    if (len >= sizeof badge) {
      Serial.println(F("That is too long for a badge."));
    } else if (len > 0) {
      badge[len] = '\0';
      present(badge);
    }
    len = 0;
  } else if (letter >= 0 && len < sizeof badge) {
    badge[len++] = letter;
  }
}
