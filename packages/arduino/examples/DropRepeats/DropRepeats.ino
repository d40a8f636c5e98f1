// A relay that forwards each packet once. It remembers the last 256 packets in about 900 bytes, and
// takes at most 1 new packet in 1,000 for a repeat. Type a packet's number into the serial monitor.
//
// To change those figures, renew recent.h on your computer:
//
//     bloomwire plan -n 256 -p 0.1% --kind window --lang c --name recent > recent.h

#define BLOOMWIRE_INLINE_KIND BLOOMWIRE_KIND_WINDOW
#define BLOOMWIRE_INLINE_HASH BLOOMWIRE_HASH_SIPHASH13
#include <bloomwire_inline.h>

#include "recent.h"

bloomwire_inline recent;
uint8_t memory[BLOOMWIRE_FILE_BYTES(RECENT_BYTES, 0)];

// A packet is known by its sender and its number. After an error it is forwarded, since a second
// copy does less harm than none.
bool isRepeat(uint32_t sender, uint32_t number) {
  return bloomwire_inline_insert_u64(&recent, uint64_t(sender) << 32 | number) == BLOOMWIRE_MAYBE;
}

void hear(uint32_t sender, uint32_t number) {
  Serial.print(number);
  Serial.println(isRepeat(sender, number) ? F(": dropped") : F(": forwarded"));
}

void setup() {
  Serial.begin(9600);
  // If strangers can send packets, give the options 16 random bytes as a secret. Nobody can then
  // craft packets that shadow other people's.
  const bloomwire_inline_options options = {};
  const bloomwire_inline_plan plan = BLOOMWIRE_INLINE_PLAN(RECENT);
  if (bloomwire_inline_init(&recent, &plan, &options, memory, sizeof memory) != BLOOMWIRE_OK) {
    Serial.println(F("The filter does not fit its memory."));
  }
  hear(7, 1);
  hear(7, 2);
  hear(7, 1);
}

void loop() {
  if (Serial.available() == 0) return;
  if (isDigit(Serial.peek())) {
    hear(7, Serial.parseInt());
  } else {
    Serial.read();
  }
}
