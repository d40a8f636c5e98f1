/* RV32 (QEMU's virt). Its gcc comes with no C library, so the string functions are here. */
#include "board.h"
#include "cpu.h"

#define POWER (*(volatile uint32_t *)0x100000)

__asm__(".pushsection .boot, \"ax\"\n"
        ".option push\n"
        ".option arch, +zicsr\n"
        ".globl cpu_reset\n"
        "cpu_reset:\n"
        "    la sp, stack_top\n"
        "    la t0, 1f\n"
        "    csrw mtvec, t0\n"
#ifdef __riscv_flen
        "    li t0, 1 << 13\n" /* turns the FPU on */
        "    csrs mstatus, t0\n"
#endif
        "    j board_start\n"
        ".balign 4\n"
        "1:  j board_fault\n"
        ".option pop\n"
        ".popsection");

intptr_t cpu_semihost(uintptr_t operation, const void *argument) {
    register uintptr_t a0 __asm__("a0") = operation;
    register const void *a1 __asm__("a1") = argument;
    /* The three instructions must be uncompressed, and in one page. */
    __asm__ volatile(".balign 16\n"
                     ".option push\n"
                     ".option norvc\n"
                     "slli zero, zero, 0x1f; ebreak; srai zero, zero, 7\n"
                     ".option pop"
                     : "+r"(a0)
                     : "r"(a1)
                     : "memory");
    return (intptr_t)a0;
}

void board_reboot(void) {
    POWER = 0x7777;
    for (;;) {}
}

void *memcpy(void *restrict to, const void *restrict from, size_t len) {
    for (size_t i = 0; i < len; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    return to;
}

void *memmove(void *to, const void *from, size_t len) {
    for (size_t step = 0; step < len; step++) {
        size_t i = (uintptr_t)to < (uintptr_t)from ? step : len - 1 - step;
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    return to;
}

void *memset(void *to, int byte, size_t len) {
    for (size_t i = 0; i < len; i++) ((uint8_t *)to)[i] = (uint8_t)byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t len) {
    for (size_t i = 0; i < len; i++) {
        int difference = ((const uint8_t *)left)[i] - ((const uint8_t *)right)[i];
        if (difference) return difference;
    }
    return 0;
}

size_t strlen(const char *text) {
    size_t len = 0;
    while (text[len]) len++;
    return len;
}
