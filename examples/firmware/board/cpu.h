/* Between the code that all boards share and the code for one CPU. */
#ifndef CPU_H
#define CPU_H

#include <stdint.h>

/* Fills RAM and runs main. The stack pointer must be set. */
_Noreturn void board_start(void);

/* Handles every exception. */
_Noreturn void board_fault(void);

/* Asks the debugger or emulator for a service. */
intptr_t cpu_semihost(uintptr_t operation, const void *argument);

#endif
