/* Answers each line of standard input, "add EMAIL" or "find EMAIL", with one line. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "users.h"

static const char *answer(users *store, char *line) {
    static const char SPACE[] = " \t\r\n";
    const char *verb = strtok(line, SPACE);
    const char *email = strtok(NULL, SPACE);
    if (email != NULL && strtok(NULL, SPACE) == NULL) {
        if (strcmp(verb, "add") == 0) return users_add(store, email) ? "added" : "taken";
        if (strcmp(verb, "find") == 0) return users_find(store, email) ? "found" : "unknown";
    }
    return "expected `add EMAIL` or `find EMAIL`";
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: user-service DATABASE\n", stderr);
        return 2;
    }
    users store;
    users_open(&store, argv[1]);
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        puts(answer(&store, line));
        fflush(stdout);
    }
    free(line);
    users_close(&store);
    return 0;
}
