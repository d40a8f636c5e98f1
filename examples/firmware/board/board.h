/* What the examples need from a board. These run in QEMU; on hardware, use your own. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BOARD_RAM_BYTES 16384

/* Writes to the console. */
void board_print(const char *text);
void board_print_number(uint32_t number);

/* Stops the emulator, whose exit status is `status`. Returning from main does the same. */
_Noreturn void board_exit(int status);

/* Stops with status 1 and a message, unless `holds`. */
void board_require(bool holds, const char *what);

/* Resets the CPU. RAM is lost, and the flash chip keeps its bytes. */
_Noreturn void board_reboot(void);

/* A serial flash chip, played by the host's file flash.bin. Each gives false if it fails. */
bool board_flash_read(uint32_t address, void *bytes, size_t len);
bool board_flash_write(uint32_t address, const void *bytes, size_t len);

/* The same chip as NOR flash: programming only clears bits, and erasing sets a sector's. Each
   gives 0 if it succeeds. */
#define BOARD_SECTOR_BYTES 1024
int32_t board_nor_read(void *unused, uint64_t address, void *bytes, size_t len);
int32_t board_nor_program(void *unused, uint64_t address, const void *bytes, size_t len);
int32_t board_nor_erase(void *unused, uint64_t address);

/* Reboots halfway through the program or erase with this number, counting from 1. */
void board_cut_power_at(uint32_t operation);

#endif
