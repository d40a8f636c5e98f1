/* A door controller whose exact list of revoked badges is renewed over a lossy radio link. */
#ifndef DOOR_H
#define DOOR_H

#include <stdbool.h>

#include "bloomwire.h"

#define DOOR_SLOT_BYTES 8192

/* In verifier.c. */
extern const bloomwire_verifier door_verifier;

bloomwire_status door_start(void);
bool door_may_enter(uint64_t badge);

/* The serial of the list that answers, or 0 if there is none or it has fallen back. */
uint64_t door_serial(void);

/* Takes what the server offers. BLOOMWIRE_OK means that the new list answers. */
bloomwire_status door_update(void);

/* The firmware's other work, which is done between any two steps. */
void door_other_work(void);

#endif
