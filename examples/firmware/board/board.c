/* Start-up, and a console and flash chip over semihosting. */
#include "board.h"
#include "cpu.h"

enum {
    SYS_OPEN = 0x01,
    SYS_WRITE0 = 0x04,
    SYS_WRITE = 0x05,
    SYS_READ = 0x06,
    SYS_SEEK = 0x0a,
    SYS_EXIT_EXTENDED = 0x20,
    MODE_UPDATE = 3, /* fopen's "r+b" */
    APPLICATION_EXIT = 0x20026
};

extern const uint32_t data_image[];
extern uint32_t data_start[], data_end[], bss_end[];

int main(void);

void board_start(void) {
    /* Volatile, or the compiler would call memcpy and memset, and hide their size from a
       measurement of what the library adds. */
    volatile uint32_t *to = data_start;
    for (const uint32_t *from = data_image; to < data_end;) *to++ = *from++;
    while (to < bss_end) *to++ = 0;
    board_exit(main());
}

void board_fault(void) {
    board_print("the CPU faulted\n");
    board_exit(2);
}

void board_print(const char *text) { cpu_semihost(SYS_WRITE0, text); }

void board_print_number(uint32_t number) {
    char digits[11];
    char *first = &digits[10];
    *first = '\0';
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    board_print(first);
}

void board_exit(int status) {
    const uintptr_t request[] = {APPLICATION_EXIT, (uintptr_t)status};
    for (;;) cpu_semihost(SYS_EXIT_EXTENDED, request);
}

void board_require(bool holds, const char *what) {
    if (holds) return;
    board_print("failed: ");
    board_print(what);
    board_print("\n");
    board_exit(1);
}

static bool transfer(uintptr_t operation, uint32_t address, const void *bytes, size_t len) {
    static const char name[] = "flash.bin";
    static intptr_t file;
    if (file <= 0) {
        const uintptr_t open[] = {(uintptr_t)name, MODE_UPDATE, sizeof name - 1};
        file = cpu_semihost(SYS_OPEN, open);
    }
    const uintptr_t seek[] = {(uintptr_t)file, address};
    const uintptr_t request[] = {(uintptr_t)file, (uintptr_t)bytes, len};
    return file > 0 && cpu_semihost(SYS_SEEK, seek) == 0 && cpu_semihost(operation, request) == 0;
}

bool board_flash_read(uint32_t address, void *bytes, size_t len) {
    return transfer(SYS_READ, address, bytes, len);
}

bool board_flash_write(uint32_t address, const void *bytes, size_t len) {
    return transfer(SYS_WRITE, address, bytes, len);
}

static uint32_t operations_left;

void board_cut_power_at(uint32_t operation) { operations_left = operation; }

int32_t board_nor_read(void *unused, uint64_t address, void *bytes, size_t len) {
    (void)unused;
    return board_flash_read((uint32_t)address, bytes, len) ? 0 : -1;
}

/* Programs `bytes`, or erases if there are none. */
static int32_t change(uint32_t address, const uint8_t *bytes, size_t len) {
    const bool is_cut = operations_left && !--operations_left;
    uint8_t cells[64];
    if (is_cut) len /= 2;
    for (size_t at = 0; at < len; at += sizeof cells) {
        const size_t count = len - at < sizeof cells ? len - at : sizeof cells;
        if (!board_flash_read(address + at, cells, count)) return -1;
        for (size_t i = 0; i < count; i++) cells[i] = bytes ? cells[i] & bytes[at + i] : 0xff;
        if (!board_flash_write(address + at, cells, count)) return -1;
    }
    if (is_cut) board_reboot();
    return 0;
}

int32_t board_nor_program(void *unused, uint64_t address, const void *bytes, size_t len) {
    (void)unused;
    return change((uint32_t)address, bytes, len);
}

int32_t board_nor_erase(void *unused, uint64_t address) {
    (void)unused;
    return change((uint32_t)address, NULL, BOARD_SECTOR_BYTES);
}
