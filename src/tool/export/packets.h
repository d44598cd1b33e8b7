/* Perfetto's packets, all on one sequence, and the text in them. */
#ifndef TT_EXPORT_PACKETS_H
#define TT_EXPORT_PACKETS_H

#include "base/escape.h"
#include "export/protobuf.h"

/* Field numbers and constants of Perfetto's protos, by message. */
enum { TT_TRACE_PACKET = 1 };
enum { TT_PACKET_TIME = 8, TT_PACKET_SEQUENCE = 10, TT_PACKET_INTERNED = 12, TT_PACKET_FLAGS = 13 };
enum { TT_STATE_CLEARED = 1, TT_NEEDS_STATE = 2 };
enum { TT_ENTRY_ID = 1, TT_ENTRY_TEXT = 2 };

/* Escaped text is cut here. With eight strings of TT_MAX_STRING escaped bytes, a packet still fits. */
enum { TT_PACKET_MAX_TEXT = 4096, TT_PACKET_ROOM = TT_OUTPUT_MAX_RESERVE };

static inline char *tt_packet_text(char *to, unsigned field, const char *text, size_t length, bool is_cut) {
    char *contents = tt_proto_open(to, field);
    if (length <= TT_PACKET_MAX_TEXT && tt_escape_is_plain(text, length)) {
        to = mempcpy(contents, text, length);
    } else {
        /* The room for one more character tells text that fits from text that does not. */
        size_t size = tt_escape_line_into(contents, TT_PACKET_MAX_TEXT + 4, text, length);
        is_cut |= size > TT_PACKET_MAX_TEXT;
        to = contents + size;
    }
    return tt_proto_close(contents, is_cut ? mempcpy(to, "...", 3) : to);
}

static inline char *tt_packet_string(char *to, unsigned field, const char *text) {
    return tt_packet_text(to, field, text, strlen(text), false);
}

/* A packet whose one message is being written. */
struct tt_packet {
    char *contents, *message;
};

static inline char *tt_packet_open(struct tt_output *output, struct tt_packet *packet, unsigned flags) {
    packet->contents = tt_proto_open(tt_output_reserve(output, TT_PACKET_ROOM), TT_TRACE_PACKET);
    return tt_proto_number(tt_proto_number(packet->contents, TT_PACKET_SEQUENCE, 1), TT_PACKET_FLAGS, flags);
}

static inline void tt_packet_close(struct tt_output *output, const struct tt_packet *packet, char *to) {
    output->next = tt_proto_close(packet->contents, tt_proto_close(packet->message, to));
}

/* A packet that adds one entry to a table of interned things. */
struct tt_interning {
    struct tt_packet packet;
    char *entry;
};

static inline char *tt_interning_open(struct tt_output *output, struct tt_interning *interning,
                                      unsigned table, uint32_t id) {
    char *to = tt_packet_open(output, &interning->packet, TT_NEEDS_STATE);
    interning->packet.message = tt_proto_open(to, TT_PACKET_INTERNED);
    interning->entry = tt_proto_open(interning->packet.message, table);
    return tt_proto_number(interning->entry, TT_ENTRY_ID, id);
}

static inline void tt_interning_close(struct tt_output *output, const struct tt_interning *interning,
                                      char *to) {
    tt_packet_close(output, &interning->packet, tt_proto_close(interning->entry, to));
}

static inline void tt_intern_text(struct tt_output *output, unsigned table, uint32_t id, const char *text) {
    struct tt_interning interning;
    char *to = tt_interning_open(output, &interning, table, id);
    tt_interning_close(output, &interning, tt_packet_string(to, TT_ENTRY_TEXT, text));
}

#endif
