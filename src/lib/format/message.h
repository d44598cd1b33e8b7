/* A call site's format, compiled once, and the arguments that its events carry. A format never reaches
 * printf, since it may come from a file. */
#ifndef TT_FORMAT_MESSAGE_H
#define TT_FORMAT_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/output.h"

enum {
    TT_MAX_ARGUMENTS = 8,
    TT_MAX_STRING = 255, /* bytes of a %s argument */
    TT_MAX_WIDTH = 4096, /* a larger width or precision counts as this */
};

/* How an argument is stored. A site has four bits for each, the first argument's lowest, and then zeros. */
enum tt_type {
    TT_TYPE_NONE,
    TT_TYPE_INT32,
    TT_TYPE_UINT32,
    TT_TYPE_INT64,
    TT_TYPE_UINT64,
    TT_TYPE_DOUBLE,
    TT_TYPE_POINTER,
    TT_TYPE_STRING, /* a 16-bit length with the flag below, the bytes, and padding to a multiple of 4 */
    TT_TYPE_COUNT,
};

enum { TT_STRING_LENGTH = 0x3fff, TT_STRING_CUT = 0x4000 };

static inline size_t tt_string_size(size_t length) {
    return (2 + length + 3) & ~(size_t)3;
}

/* An argument as its conversion reads it: an int under %u is unsigned. */
struct tt_argument {
    enum {
        TT_ARGUMENT_SIGNED,
        TT_ARGUMENT_UNSIGNED,
        TT_ARGUMENT_DOUBLE,
        TT_ARGUMENT_POINTER,
        TT_ARGUMENT_STRING
    } kind;
    union {
        int64_t as_signed;
        uint64_t as_unsigned; /* pointers too */
        double as_double;
    };
    const char *text; /* of a string: not terminated */
    uint32_t length;
    bool is_cut;
};

struct tt_message;

/* Each gives NULL when memory runs out; release with free(). Every type must be below TT_TYPE_COUNT. */
struct tt_message *tt_message_compile(const char *format, size_t length, uint32_t types);

/* "name = number". */
struct tt_message *tt_message_value(const char *name, size_t length, uint32_t types);

/* For a line of a text trace: the event's packed arguments are the message itself, with no length before it.
 * Unpacking gives the first numbers in it. */
struct tt_message *tt_message_verbatim(void);

bool tt_message_is_verbatim(const struct tt_message *message);
uint32_t tt_message_types(const struct tt_message *message);

/* Whether `packed` holds what the types say. The calls below rely on it. */
bool tt_message_accepts(uint32_t types, const uint8_t *packed, size_t size);

void tt_message_render(const struct tt_message *message, const uint8_t *packed, size_t size,
                       struct tt_output *output);
int tt_message_unpack(const struct tt_message *message, const uint8_t *packed, size_t size,
                      struct tt_argument arguments[TT_MAX_ARGUMENTS]);

/* Sooner, for a first argument that is stored as an integer. Returns false if there is no such. */
bool tt_message_first_integer(const struct tt_message *message, const uint8_t *packed, uint64_t *value);

/* The same as rendering and then tt_escape_line(), but faster. */
void tt_message_render_line(const struct tt_message *message, const uint8_t *packed, size_t size,
                            struct tt_output *output);

#endif
