/* Users in SQLite, with a Bloom filter in front of the lookup by e-mail address.
 * Any failure of the database ends the program with a message. */
#ifndef USERS_H
#define USERS_H

#include <bloomwire.h>
#include <sqlite3.h>
#include <stdbool.h>

typedef struct users {
    sqlite3 *db;
    sqlite3_stmt *insert, *select;
    bloomwire_filter filter;
    /* The lookups that have reached SQLite. */
    unsigned long queries;
} users;

/* Opens or creates the database, locks it, and fills the filter from it. */
void users_open(users *store, const char *path);

/* Releases everything. */
void users_close(users *store);

/* Stores a user for good. False if the address is taken, in any ASCII case. */
bool users_add(users *store, const char *email);

/* The user's id, or 0 if there is none. */
sqlite3_int64 users_find(users *store, const char *email);

/* The same without the filter. */
sqlite3_int64 users_find_in_database(users *store, const char *email);

/* Runs SQL that gives no rows, such as BEGIN and COMMIT around many calls of users_add. */
void users_execute(users *store, const char *sql);

#endif
