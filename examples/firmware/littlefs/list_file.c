/* A deny list in a littlefs file, queried where it lies through the read callback. */
#include "bloomwire.h"
#include "board.h"
#include "lfs.h"

/* This stands for a file that the device has downloaded. */
extern const uint8_t download[];
extern const size_t download_len;

enum { CACHE_BYTES = 64 };

static int read_block(const struct lfs_config *c, lfs_block_t block, lfs_off_t at, void *to, lfs_size_t len) {
    return board_nor_read(NULL, block * c->block_size + at, to, len) ? LFS_ERR_IO : 0;
}

static int program_block(const struct lfs_config *c, lfs_block_t block, lfs_off_t at, const void *from,
                         lfs_size_t len) {
    return board_nor_program(NULL, block * c->block_size + at, from, len) ? LFS_ERR_IO : 0;
}

static int erase_block(const struct lfs_config *c, lfs_block_t block) {
    return board_nor_erase(NULL, block * c->block_size) ? LFS_ERR_IO : 0;
}

static int sync_chip(const struct lfs_config *c) {
    (void)c;
    return 0;
}

static uint8_t buffers[4][CACHE_BYTES];
static const struct lfs_config chip = {
    .read = read_block, .prog = program_block, .erase = erase_block, .sync = sync_chip,
    .read_size = 16, .prog_size = 16, .block_size = BOARD_SECTOR_BYTES, .block_count = 64,
    .block_cycles = 500, .cache_size = CACHE_BYTES, .lookahead_size = CACHE_BYTES,
    .read_buffer = buffers[0], .prog_buffer = buffers[1], .lookahead_buffer = buffers[2]};
static const struct lfs_file_config file_memory = {.buffer = buffers[3]};

static lfs_t lfs;
static lfs_file_t file;
static bloomwire_filter revoked;

/* A short read fails too, so a file that was cut off is refused. */
static int32_t read_list(void *list, uint64_t offset, void *buffer, size_t len) {
    if (offset > LFS_FILE_MAX || lfs_file_seek(&lfs, list, (lfs_soff_t)offset, LFS_SEEK_SET) < 0) return -1;
    return lfs_file_read(&lfs, list, buffer, len) == (lfs_ssize_t)len ? 0 : -1;
}

/* Reads the whole file once to check its CRCs. The file stays open for the queries. */
static bool open_list(const char *path) {
    if (lfs_file_opencfg(&lfs, &file, path, LFS_O_RDONLY, &file_memory)) return false;
    const bloomwire_status status = bloomwire_external_with(
        &revoked, bloomwire_use_blocked(), bloomwire_use_siphash13(), read_list, &file, NULL);
    if (status != BLOOMWIRE_OK) lfs_file_close(&lfs, &file);
    return status == BLOOMWIRE_OK;
}

static bool store(const char *path, size_t len) {
    return !lfs_file_opencfg(&lfs, &file, path, LFS_O_WRONLY | LFS_O_CREAT, &file_memory) &&
           lfs_file_write(&lfs, &file, download, len) == (lfs_ssize_t)len && !lfs_file_close(&lfs, &file);
}

/* An error is never BLOOMWIRE_ABSENT, so without a good list the door stays shut. */
static bool may_enter(uint32_t badge) { return bloomwire_contains_u64(&revoked, badge) == BLOOMWIRE_ABSENT; }

int main(void) {
    if (lfs_mount(&lfs, &chip)) {
        board_require(!lfs_format(&lfs, &chip) && !lfs_mount(&lfs, &chip), "formatting the chip");
        board_require(store("revoked.bloom", download_len), "storing the list");
        board_require(store("cut.bloom", download_len - 1), "storing a part of the list");
        board_reboot();
    }
    board_require(!open_list("cut.bloom") && !may_enter(1000), "refusing a list that was cut off");
    board_require(open_list("revoked.bloom"), "opening the list");

    uint32_t refused = 0, admitted = 0;
    for (uint32_t badge = 0; badge < 1000; badge++) refused += !may_enter(badge);
    for (uint32_t badge = 1000; badge < 2000; badge++) admitted += may_enter(badge);
    board_require(admitted > 970, "admitting about 99% of the other badges");
    board_print_number(refused);
    board_print(" of 1000 revoked badges were refused\n");
    return 0;
}
