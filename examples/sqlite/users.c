/* The filter must hold every stored address at every moment. Three rules see to that:
 *
 * 1. An address goes into the filter before its row is committed.
 * 2. Each start fills a new filter from the table.
 * 3. No other process can change the table meanwhile.
 */
#include "users.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RATE 0.01
#define MIN_CAPACITY 100000

static const char SCHEMA[] =
    /* The filter would never hear of another process's rows, so there can be no other process. */
    "PRAGMA locking_mode = EXCLUSIVE;"
    "PRAGMA journal_mode = WAL;"
    "CREATE TABLE IF NOT EXISTS users ("
    "  id INTEGER PRIMARY KEY,"
    /* NOCASE folds A to Z alone, as the filter's ignore_case does. */
    "  email TEXT NOT NULL UNIQUE COLLATE NOCASE);";

static void require(bool holds, const char *what, const char *cause) {
    if (!holds) {
        fprintf(stderr, "%s: %s\n", what, cause);
        exit(2);
    }
}

static int check_sql(const users *store, int code) {
    const bool fine = code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE;
    require(fine, "database", sqlite3_errmsg(store->db));
    return code;
}

static void check_filter(bloomwire_status status) {
    require(status >= 0, "filter", bloomwire_strerror(status));
}

static sqlite3_stmt *prepare(const users *store, const char *sql) {
    sqlite3_stmt *statement = NULL;
    check_sql(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL));
    return statement;
}

/* Runs a statement to its end, and gives the integer in its only row, or 0 if it has none. */
static sqlite3_int64 single_integer(const users *store, sqlite3_stmt *statement) {
    sqlite3_int64 value = 0;
    while (check_sql(store, sqlite3_step(statement)) == SQLITE_ROW) {
        value = sqlite3_column_int64(statement, 0);
    }
    check_sql(store, sqlite3_reset(statement));
    return value;
}

void users_execute(users *store, const char *sql) {
    check_sql(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}

static unsigned long insert_rows(users *store) {
    sqlite3_stmt *rows = prepare(store, "SELECT email FROM users");
    unsigned long count = 0;
    for (; check_sql(store, sqlite3_step(rows)) == SQLITE_ROW; count++) {
        const unsigned char *email = sqlite3_column_text(rows, 0);
        check_filter(bloomwire_insert(&store->filter, email, (size_t)sqlite3_column_bytes(rows, 0)));
    }
    sqlite3_finalize(rows);
    return count;
}

static void rebuild(users *store) {
    sqlite3_stmt *room = prepare(store, "SELECT max(2 * count(*), ?) FROM users");
    check_sql(store, sqlite3_bind_int(room, 1, MIN_CAPACITY));
    const uint64_t capacity = (uint64_t)single_integer(store, room);
    sqlite3_finalize(room);

    bloomwire_geometry geometry;
    bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
    options.ignore_case = 1;
    check_filter(bloomwire_plan(BLOOMWIRE_KIND_DEFAULT, capacity, RATE, &geometry));
    check_filter(bloomwire_create(&store->filter, &geometry, &options));
    fprintf(stderr, "rebuilt the filter from %lu rows\n", insert_rows(store));
}

void users_open(users *store, const char *path) {
    *store = (users){0};
    check_sql(store, sqlite3_open(path, &store->db));
    users_execute(store, SCHEMA);
    store->insert = prepare(store, "INSERT INTO users (email) VALUES (?) ON CONFLICT DO NOTHING");
    store->select = prepare(store, "SELECT id FROM users WHERE email = ?");
    rebuild(store);
}

void users_close(users *store) {
    bloomwire_free(&store->filter);
    sqlite3_finalize(store->insert);
    sqlite3_finalize(store->select);
    check_sql(store, sqlite3_close(store->db));
}

bool users_add(users *store, const char *email) {
    /* If the commit then fails, the cost is one false positive. In the other order, a lookup
     * between the two steps, or after a failed second step, would miss a stored user. */
    check_filter(bloomwire_insert(&store->filter, email, strlen(email)));
    check_sql(store, sqlite3_bind_text(store->insert, 1, email, -1, SQLITE_STATIC));
    single_integer(store, store->insert);
    return sqlite3_changes(store->db) == 1;
}

sqlite3_int64 users_find(users *store, const char *email) {
    /* An error is not BLOOMWIRE_ABSENT, so it falls through to the database. */
    if (bloomwire_contains(&store->filter, email, strlen(email)) == BLOOMWIRE_ABSENT) return 0;
    return users_find_in_database(store, email);
}

sqlite3_int64 users_find_in_database(users *store, const char *email) {
    store->queries++;
    check_sql(store, sqlite3_bind_text(store->select, 1, email, -1, SQLITE_STATIC));
    return single_integer(store, store->select);
}
