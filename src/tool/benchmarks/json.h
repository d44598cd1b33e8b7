/* Reads JSON a value at a time, building nothing. The first failure sticks, and every later call finds
 * nothing, so callers check once, at the end. NaN and Infinity are numbers, since Google Benchmark writes
 * them. */
#ifndef TT_BENCHMARKS_JSON_H
#define TT_BENCHMARKS_JSON_H

#include <stdbool.h>
#include <stddef.h>

/* Strings are decoded in place. Set `at` and `end`, where there must be a terminator, and zero the rest. */
struct tt_json {
    char *at, *end;
    size_t lines_before; /* where `at` is */
    int depth;
    bool is_first;       /* no member or element of the innermost container has been read */
    const char *problem; /* or NULL */
};

/* Opens an object with '{' or an array with '['. */
void tt_json_open(struct tt_json *json, char bracket);

/* Each gives NULL or false once it has closed the container. Otherwise read or skip one value next. */
const char *tt_json_next_key(struct tt_json *json);
bool tt_json_next_element(struct tt_json *json);

/* The first character of the next value. */
char tt_json_peek(struct tt_json *json);

const char *tt_json_string(struct tt_json *json);
double tt_json_number(struct tt_json *json);
bool tt_json_boolean(struct tt_json *json);
void tt_json_skip(struct tt_json *json);

/* Fails unless only white space is left. */
void tt_json_finish(struct tt_json *json);

void tt_json_fail(struct tt_json *json, const char *problem);

#endif
