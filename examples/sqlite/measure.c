/* Fills a database, then makes the same lookups with and without the filter. One in ten is for a
 * stored user. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "users.h"

enum { ROUNDS = 5 };

typedef char address[40];

typedef struct route {
    const char *name;
    sqlite3_int64 (*find)(users *, const char *);
    unsigned long found, queries;
    double best_ns;
} route;

/* Multiplying scatters neighbouring numbers over the index. */
static void spell(address email, unsigned long number) {
    snprintf(email, sizeof(address), "user%08lx@example.org", number * 2654435761UL & 0xffffffffUL);
}

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void run(route *way, users *store, address *emails, unsigned long count) {
    way->found = store->queries = 0;
    const double start = now_ns();
    for (unsigned long i = 0; i < count; i++) way->found += way->find(store, emails[i]) != 0;
    const double ns = (now_ns() - start) / (double)count;
    if (way->best_ns == 0 || ns < way->best_ns) way->best_ns = ns;
    way->queries = store->queries;
}

int main(int argc, char **argv) {
    const unsigned long count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    address *emails = count > 0 ? calloc(count, sizeof(address)) : NULL;
    if (emails == NULL) {
        fputs("usage: user-measure NEW_DATABASE USERS\n", stderr);
        return 2;
    }
    users store;
    users_open(&store, argv[1]);
    users_execute(&store, "BEGIN");
    for (unsigned long i = 0; i < count; i++) {
        spell(emails[i], i);
        users_add(&store, emails[i]);
        if (i % 10 != 0) spell(emails[i], count + i);
    }
    users_execute(&store, "COMMIT");
    users_close(&store);

    users_open(&store, argv[1]); /* plans the filter for the rows that there are */
    users_execute(&store, "PRAGMA cache_size = -1000000"); /* SQLite at its best: all in memory */
    route routes[] = {{.name = "database", .find = users_find_in_database}, {.name = "filter", .find = users_find}};
    for (int turn = 0; turn < 2 * ROUNDS; turn++) run(&routes[turn % 2], &store, emails, count);

    printf("%-10s %12s %8s %8s %14s\n", "route", "filter_bytes", "found", "queries", "ns_per_lookup");
    for (int i = 0; i < 2; i++) {
        const route *way = &routes[i];
        const size_t bytes = way->find == users_find ? bloomwire_file_len(&store.filter) : 0;
        printf("%-10s %12zu %8lu %8lu %14.0f\n", way->name, bytes, way->found, way->queries, way->best_ns);
    }
    users_close(&store);
    free(emails);
    return 0;
}
