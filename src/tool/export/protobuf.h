/* The protobuf wire format. Each function writes at `to`, which must have room, and returns the new end. */
#ifndef TT_EXPORT_PROTOBUF_H
#define TT_EXPORT_PROTOBUF_H

#include <stdint.h>
#include <string.h>

enum tt_wire_type { TT_WIRE_VARINT = 0, TT_WIRE_FIXED64 = 1, TT_WIRE_BYTES = 2 };

static inline char *tt_proto_varint(char *to, uint64_t value) {
    for (; __builtin_expect(value > 127, 0); value >>= 7)
        *to++ = (char)(value | 128);
    *to = (char)value;
    return to + 1;
}

/* The same without a loop, for values that are usually long. It may write 8 bytes past the end. */
static inline char *tt_proto_long_varint(char *to, uint64_t value) {
    if (value >> 56)
        return tt_proto_varint(to, value);
    unsigned size =
        (unsigned)(63 - __builtin_clzll(value | 1)) * 37 / 256 + 1; /* 37 / 256 stands for 1 / 7 */
    value = (value & 0x000000000fffffff) | (value & 0x00fffffff0000000) << 4;
    value = (value & 0x00003fff00003fff) | (value & 0x0fffc0000fffc000) << 2;
    value = (value & 0x007f007f007f007f) | (value & 0x3f803f803f803f80) << 1;
    value |= UINT64_C(0x0080808080808080) >> (64 - 8 * size);
    memcpy(to, &value, sizeof value);
    return to + size;
}

static inline char *tt_proto_tag(char *to, unsigned field, enum tt_wire_type type) {
    return tt_proto_varint(to, field << 3 | type);
}

static inline char *tt_proto_number(char *to, unsigned field, uint64_t value) {
    return tt_proto_varint(tt_proto_tag(to, field, TT_WIRE_VARINT), value);
}

/* A fixed64 or a double. */
static inline char *tt_proto_fixed(char *to, unsigned field, const void *eight_bytes) {
    return mempcpy(tt_proto_tag(to, field, TT_WIRE_FIXED64), eight_bytes, 8);
}

/* Starts a message or a string, and returns where its contents go. */
static inline char *tt_proto_open(char *to, unsigned field) {
    return tt_proto_tag(to, field, TT_WIRE_BYTES) + 1;
}

/* Ends what tt_proto_open() started. It must be shorter than 16 KiB, and may grow by a byte. */
static inline char *tt_proto_close(char *contents, char *end) {
    size_t size = end - contents;
    if (__builtin_expect(size > 127, 0)) {
        memmove(contents + 1, contents, size);
        return tt_proto_varint(contents - 1, size) + size;
    }
    contents[-1] = (char)size;
    return end;
}

#endif
