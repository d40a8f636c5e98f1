/* Runs the golden vectors, through every way of holding a filter. Buffers are at odd addresses. */
#include "bloomwire.h"
#include "board.h"

enum operation { INSERT, REMOVE, TURN, START_CLOCK, ADVANCE, PROBE };

struct step {
    uint8_t operation;
    bool is_integer;
    int16_t result;
    bloomwire_slice key; /* an integer's is its 8 little-endian bytes */
    uint64_t digest, duration, now;
};

struct vector {
    const char *name;
    bloomwire_geometry geometry;
    bloomwire_options options;
    bloomwire_slice metadata, file;
    const struct step *steps;
    size_t step_count;
    bool is_built; /* or else only read */
};

struct combination {
    const char *name;
    bloomwire_slice first, second, either, both;
};

#include "vectors.inc"

enum { ROOM = 2048 };
static _Alignas(8) uint8_t buffers[2][1 + ROOM];
static uint8_t *const memory = &buffers[0][1], *const file = &buffers[1][1];
static const char *current;

static void check(bool holds, const char *what) {
    if (!holds) {
        board_print(current);
        board_print(" ");
    }
    board_require(holds, what);
}

static uint64_t integer(const struct step *step) {
    uint64_t value;
    __builtin_memcpy(&value, step->key.data, sizeof value);
    return value;
}

/* Calls FUNCTION or FUNCTION_u64 with a step's key. */
#define WITH_KEY(FUNCTION, handle, step)                          \
    ((step)->is_integer ? FUNCTION##_u64((handle), integer(step)) \
                        : FUNCTION((handle), (step)->key.data, (step)->key.len))

#define EACH_STEP(step, vector) \
    for (const struct step *step = (vector)->steps; step < (vector)->steps + (vector)->step_count; step++)

static void check_file(const bloomwire_filter *filter, bloomwire_slice expected) {
    check(bloomwire_file_len(filter) == expected.len, "the file's length");
    check(bloomwire_write(filter, file, ROOM) == BLOOMWIRE_OK, "writing");
    check(__builtin_memcmp(file, expected.data, expected.len) == 0, "the file's bytes");
}

static void check_probes(const bloomwire_filter *filter, const struct vector *vector, const char *what) {
    EACH_STEP(step, vector) {
        if (step->operation == PROBE) check(WITH_KEY(bloomwire_contains, filter, step) == step->result, what);
    }
}

static void check_digests_and_batches(const bloomwire_filter *filter, const struct vector *vector) {
    bloomwire_hasher hasher;
    check(bloomwire_hasher_of(&hasher, filter) == BLOOMWIRE_OK, "the hasher");
    EACH_STEP(step, vector) {
        if (step->operation != PROBE || step->result < 0) continue;
        bloomwire_digest digest;
        const uint64_t number = step->is_integer ? integer(step) : 0;
        const bloomwire_status status =
            step->is_integer ? bloomwire_hasher_digest_u64(&hasher, number, &digest)
                             : bloomwire_hasher_digest(&hasher, step->key.data, step->key.len, &digest);
        check(status == BLOOMWIRE_OK && digest.opaque == step->digest, "a digest");
        uint8_t answer;
        bloomwire_keys keys =
            step->is_integer ? bloomwire_keys_u64(&number, 1) : bloomwire_keys_slices(&step->key, 1);
        check(bloomwire_contains_batch(filter, &keys, &answer) == BLOOMWIRE_OK && answer == step->result,
              "a batch");
    }
}

static void set_metadata(bloomwire_filter *filter, const struct vector *vector) {
    check(bloomwire_set_metadata(filter, vector->metadata.data, vector->metadata.len) == BLOOMWIRE_OK,
          "metadata");
}

static uint64_t bytes_by_macro(const bloomwire_geometry *geometry) {
    switch (geometry->kind) {
    case BLOOMWIRE_KIND_CLASSIC: return BLOOMWIRE_CLASSIC_BYTES(geometry->cells);
    case BLOOMWIRE_KIND_BLOCKED: return BLOOMWIRE_BLOCKED_BYTES(geometry->cells);
    case BLOOMWIRE_KIND_COUNTING: return BLOOMWIRE_COUNTING_BYTES(geometry->cells);
    case BLOOMWIRE_KIND_SCALABLE: return BLOOMWIRE_SCALABLE_BYTES(geometry->cells);
    case BLOOMWIRE_KIND_WINDOW: return BLOOMWIRE_WINDOW_BYTES(geometry->cells, geometry->generations);
    case BLOOMWIRE_KIND_TIMED: return BLOOMWIRE_TIMED_BYTES(geometry->cells, geometry->generations);
    case BLOOMWIRE_KIND_CUCKOO: return BLOOMWIRE_CUCKOO_BYTES(geometry->cells, geometry->hashes);
    default: return bloomwire_geometry_bytes(geometry);
    }
}

static int32_t read_file(void *context, uint64_t offset, void *buffer, size_t len) {
    const struct vector *vector = context;
    check(len <= 64 && offset + len <= vector->file.len, "a read within the file");
    check(vector->geometry.kind != BLOOMWIRE_KIND_BLOCKED || (len == 64 && offset % 64 == 0),
          "a read of one line");
    __builtin_memcpy(buffer, file + offset, len);
    return 0;
}

static void build(const struct vector *vector) {
    check(bytes_by_macro(&vector->geometry) == bloomwire_geometry_bytes(&vector->geometry), "a size macro");
    bloomwire_filter filter;
    check(bloomwire_init(&filter, &vector->geometry, &vector->options, memory, ROOM) == BLOOMWIRE_OK, "init");
    set_metadata(&filter, vector);
    EACH_STEP(step, vector) {
        if (step->operation == INSERT) check(WITH_KEY(bloomwire_insert, &filter, step) == step->result, "an insert");
        if (step->operation == REMOVE) check(WITH_KEY(bloomwire_remove, &filter, step) == step->result, "a removal");
        if (step->operation == TURN) check(bloomwire_turn(&filter) == BLOOMWIRE_OK, "a turn");
        if (step->operation == START_CLOCK)
            check(bloomwire_start_clock(&filter, step->duration, step->now) == BLOOMWIRE_OK, "the clock's start");
        if (step->operation == ADVANCE) check(bloomwire_advance(&filter, step->now) == step->result, "the clock");
    }
    check_file(&filter, vector->file);
    check_probes(&filter, vector, "a probe of the live filter");
}

static void run_vector(const struct vector *vector) {
    if (vector->is_built) build(vector);
    bloomwire_filter filter;
    size_t len = vector->file.len;
    __builtin_memcpy(file, vector->file.data, len);
    const uint8_t *secret = vector->options.secret;
    check(bloomwire_view(&filter, file, len, secret) == BLOOMWIRE_OK, "view");
    check_probes(&filter, vector, "a probe of the view");
    check_digests_and_batches(&filter, vector);
    check(bloomwire_external(&filter, read_file, (void *)vector, secret) == BLOOMWIRE_OK, "external");
    check_probes(&filter, vector, "a probe through the callback");
    __builtin_memcpy(memory, file, len);
    check(bloomwire_resume(&filter, memory, ROOM, secret) == BLOOMWIRE_OK, "resume");
    check_file(&filter, vector->file);

    check(bloomwire_view(&filter, file, len - 1, secret) == BLOOMWIRE_ERROR_TRUNCATED, "a short file");
    file[len - 1] ^= 0x80;
    check(bloomwire_view(&filter, file, len, secret) == BLOOMWIRE_ERROR_PAYLOAD_CHECKSUM, "a damaged file");
}

#ifdef HAS_ATOMICS
static void run_concurrent(const struct vector *vector) {
    uint32_t kind = vector->geometry.kind;
    if (!vector->is_built) return;
    if (kind != BLOOMWIRE_KIND_CLASSIC && kind != BLOOMWIRE_KIND_BLOCKED) return;
    static size_t words[ROOM / sizeof(size_t)];
    bloomwire_concurrent shared;
    check(bloomwire_concurrent_init(&shared, &vector->geometry, &vector->options, words, ROOM) == BLOOMWIRE_OK,
          "concurrent init");
    EACH_STEP(step, vector) {
        bloomwire_status result = step->operation == INSERT
                                      ? WITH_KEY(bloomwire_concurrent_insert, &shared, step)
                                      : WITH_KEY(bloomwire_concurrent_contains, &shared, step);
        check(result == step->result, "a concurrent call");
    }
    bloomwire_filter copy;
    check(bloomwire_concurrent_snapshot(&copy, &shared, memory, ROOM) == BLOOMWIRE_OK, "a snapshot");
    set_metadata(&copy, vector);
    check_file(&copy, vector->file);
}
#endif

static void run_combination(const struct combination *files,
                            bloomwire_status (*combine)(bloomwire_filter *, const bloomwire_filter *),
                            bloomwire_slice expected) {
    bloomwire_filter first, second;
    __builtin_memcpy(memory, files->first.data, files->first.len);
    check(bloomwire_resume(&first, memory, ROOM, NULL) == BLOOMWIRE_OK, "the first file");
    check(bloomwire_view(&second, files->second.data, files->second.len, NULL) == BLOOMWIRE_OK, "the second file");
    check(combine(&first, &second) == BLOOMWIRE_OK, "combining");
    check_file(&first, expected);
}

int main(void) {
    uint32_t passed = 0;
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++, passed++) {
        current = vectors[i].name;
        run_vector(&vectors[i]);
#ifdef HAS_ATOMICS
        run_concurrent(&vectors[i]);
#endif
    }
    for (size_t i = 0; i < sizeof combinations / sizeof *combinations; i++, passed++) {
        current = combinations[i].name;
        run_combination(&combinations[i], bloomwire_union, combinations[i].either);
        run_combination(&combinations[i], bloomwire_intersect, combinations[i].both);
    }
    board_print_number(passed);
    return 0;
}
