/* Buffered output to a descriptor, a stream or memory. The first failure sticks and later writes are dropped,
 * so callers check once, at the end. The locale changes nothing. */
#ifndef TT_BASE_OUTPUT_H
#define TT_BASE_OUTPUT_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The most that one tt_output_reserve() may ask for. */
enum { TT_OUTPUT_MAX_RESERVE = 16384 };

struct tt_output {
    char *start, *next, *end;
    FILE *stream;
    int fd;
    int status; /* 0, or the first failure as -errno */
};

/* These return 0, or -ENOMEM with the message set. */
int tt_output_open_fd(struct tt_output *output, int fd);
int tt_output_open_stream(struct tt_output *output, FILE *stream);
int tt_output_open_memory(struct tt_output *output);

/* Both return the status and set no message. Closing flushes and frees the buffer; the descriptor or stream
 * stays open. */
int tt_output_flush(struct tt_output *output);
int tt_output_close(struct tt_output *output);

void tt_output_make_room(struct tt_output *output);

/* Returns room for `size` bytes. Fill some and set output->next to the end of them. */
static inline char *tt_output_reserve(struct tt_output *output, size_t size) {
    if (__builtin_expect((size_t)(output->end - output->next) < size, 0))
        tt_output_make_room(output);
    return output->next;
}

static inline void tt_output_char(struct tt_output *output, char character) {
    *tt_output_reserve(output, 1) = character;
    output->next++;
}

void tt_output_bytes(struct tt_output *output, const void *bytes, size_t size);

static inline void tt_output_string(struct tt_output *output, const char *text) {
    tt_output_bytes(output, text, strlen(text));
}

void tt_output_repeat(struct tt_output *output, char character, size_t count);
void tt_output_printf(struct tt_output *output, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For memory: what was written, terminated, valid until the next write; and starting again. */
static inline size_t tt_output_size(const struct tt_output *output) {
    return output->next - output->start;
}

static inline const char *tt_output_text(struct tt_output *output) {
    *tt_output_reserve(output, 1) = '\0';
    return output->start;
}

static inline void tt_output_clear(struct tt_output *output) {
    output->next = output->start;
}

#endif
