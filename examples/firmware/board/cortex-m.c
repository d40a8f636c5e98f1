/* Every Cortex-M: QEMU's microbit and mps2 boards. */
#include "board.h"
#include "cpu.h"

#define AIRCR (*(volatile uint32_t *)0xe000ed0c)
#define CPACR (*(volatile uint32_t *)0xe000ed88)

extern uint32_t stack_top[];

void cpu_reset(void);

void cpu_reset(void) {
#ifdef __ARM_FP
    CPACR |= 0xfu << 20; /* turns the FPU on */
    __asm__ volatile("dsb; isb");
#endif
    board_start();
}

__attribute__((used, section(".boot"))) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, cpu_reset, board_fault, board_fault};

intptr_t cpu_semihost(uintptr_t operation, const void *argument) {
    register uintptr_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return (intptr_t)r0;
}

void board_reboot(void) {
    AIRCR = 0x05fa0004; /* the write key and SYSRESETREQ */
    for (;;) {}
}
