/* The console of board.h, for an AVR in simavr and an Xtensa in QEMU's user mode. Neither gives
   an exit status here, so a program passes by what it prints. */
#include "board.h"

#ifdef __AVR__
#include <avr/interrupt.h>
#include <avr/sleep.h>

static void put(char letter) {
    UCSR0B = 1 << TXEN0;
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = letter;
}

void board_exit(int status) {
    (void)status;
    cli();
    for (;;) sleep_mode();
}
#else
enum { LINUX_WRITE = 13, LINUX_EXIT = 118 };

static void linux_call(uintptr_t number, uintptr_t first, const void *second, uintptr_t third) {
    register uintptr_t a2 __asm__("a2") = number, a6 __asm__("a6") = first;
    register const void *a3 __asm__("a3") = second;
    register uintptr_t a4 __asm__("a4") = third;
    __asm__ volatile(".byte 0x00, 0x50, 0x00" /* syscall */
                     : "+r"(a2)
                     : "r"(a6), "r"(a3), "r"(a4)
                     : "memory");
}

static void put(char letter) { linux_call(LINUX_WRITE, 2, &letter, 1); }

void board_exit(int status) {
    for (;;) linux_call(LINUX_EXIT, (uintptr_t)status, NULL, 0);
}
#endif

void board_print(const char *text) {
    while (*text) put(*text++);
}

/* Without division, which the ESP8266 leaves to its ROM. */
void board_print_number(uint32_t number) {
    uint32_t tens = 0;
    while (tens * 10 + 10 <= number) tens++;
    if (tens) board_print_number(tens);
    put((char)('0' + number - tens * 10));
}

void board_require(bool holds, const char *what) {
    if (holds) return;
    board_print("failed: ");
    board_print(what);
    board_print("\n");
    board_exit(1);
}
