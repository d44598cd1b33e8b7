#include "benchmarks/json.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

enum { MOST_DEPTH = 64 };

void tt_json_fail(struct tt_json *json, const char *problem) {
    if (!json->problem)
        json->problem = problem;
    json->at = json->end;
}

static void expected(struct tt_json *json, const char *problem) {
    tt_json_fail(json, json->at == json->end ? "the JSON is cut short" : problem);
}

char tt_json_peek(struct tt_json *json) {
    for (; *json->at == ' ' || *json->at == '\t' || *json->at == '\r' || *json->at == '\n'; json->at++)
        json->lines_before += *json->at == '\n';
    return *json->at;
}

static bool take(struct tt_json *json, const char *word) {
    tt_json_peek(json);
    bool is_there = strncmp(json->at, word, strlen(word)) == 0;
    json->at += is_there ? strlen(word) : 0;
    return is_there;
}

void tt_json_open(struct tt_json *json, char bracket) {
    if (!take(json, (char[]){bracket, '\0'}))
        expected(json, bracket == '{' ? "expected an object" : "expected an array");
    else if (++json->depth > MOST_DEPTH)
        tt_json_fail(json, "values are nested more than 64 deep");
    json->is_first = true;
}

static bool has_next(struct tt_json *json, const char *closing) {
    bool is_first = json->is_first;
    json->is_first = false;
    if (take(json, closing)) {
        json->depth--;
        return false;
    }
    if (!is_first && !take(json, ","))
        expected(json, *closing == '}' ? "expected , or }" : "expected , or ]");
    return !json->problem;
}

bool tt_json_next_element(struct tt_json *json) {
    return has_next(json, "]");
}

const char *tt_json_next_key(struct tt_json *json) {
    if (!has_next(json, "}"))
        return NULL;
    const char *key = tt_json_string(json);
    if (!take(json, ":"))
        expected(json, "expected : after a key");
    return json->problem ? NULL : key;
}

/* The code in "\uXXXX", or 0 if that is not what comes next. */
static uint32_t take_unit(struct tt_json *json) {
    char digits[5] = "";
    if (strncmp(json->at, "\\u", 2) != 0 || strnlen(json->at, 6) < 6)
        return 0;
    memcpy(digits, json->at + 2, 4);
    json->at += 6;
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

static char *put_character(char *to, uint32_t code) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(leads[more] | code >> 6 * more);
    while (more--)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return to;
}

static char *decode_escape(struct tt_json *json, char *to) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = json->at[1] ? strchr(letters, json->at[1]) : NULL;
    if (letter) {
        json->at += 2;
        *to = meanings[letter - letters];
        return to + 1;
    }
    uint32_t code = take_unit(json);
    if (code >> 10 == 0xd800 >> 10) {
        uint32_t low = take_unit(json);
        code = low >> 10 == 0xdc00 >> 10 ? 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff)) : 0;
    }
    if (code)
        return put_character(to, code);
    tt_json_fail(json, "a string has a bad escape");
    return to;
}

const char *tt_json_string(struct tt_json *json) {
    if (!take(json, "\""))
        expected(json, "expected a string in double quotes");
    char *start = json->at, *to = start;
    while (!json->problem && *json->at != '"') {
        if ((unsigned char)*json->at < ' ')
            expected(json, "a string holds a control character, or lacks its closing quote");
        else if (*json->at == '\\')
            to = decode_escape(json, to);
        else
            *to++ = *json->at++;
    }
    if (json->problem)
        return "";
    json->at++;
    *to = '\0';
    return start;
}

double tt_json_number(struct tt_json *json) {
    tt_json_peek(json);
    char *end;
    double value = tt_strtod(json->at, &end);
    if (end == json->at)
        expected(json, "expected a number");
    else
        json->at = end;
    return value;
}

bool tt_json_boolean(struct tt_json *json) {
    if (take(json, "true"))
        return true;
    if (!take(json, "false"))
        expected(json, "expected true or false");
    return false;
}

void tt_json_skip(struct tt_json *json) {
    char first = tt_json_peek(json);
    if (first == '{' || first == '[') {
        tt_json_open(json, first);
        while (first == '{' ? tt_json_next_key(json) != NULL : tt_json_next_element(json))
            tt_json_skip(json);
    } else if (first == '"') {
        tt_json_string(json);
    } else if (first && strchr("-0123456789NI", first)) {
        tt_json_number(json);
    } else if (!take(json, "null") && !take(json, "true") && !take(json, "false")) {
        expected(json, "expected a value");
    }
}

void tt_json_finish(struct tt_json *json) {
    tt_json_peek(json);
    if (json->at != json->end)
        tt_json_fail(json, "there is more after the JSON; save one run in a file, with --output");
}
