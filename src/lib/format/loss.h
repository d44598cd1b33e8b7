/* The ways in which a trace says what it lacks. Files store these numbers. */
#ifndef TT_FORMAT_LOSS_H
#define TT_FORMAT_LOSS_H

/* Why history is missing between an event and the one before it on its thread. */
enum tt_gap {
    TT_GAP_NONE,
    TT_GAP_OVERWRITTEN, /* the ring wrapped, or streaming fell behind */
    TT_GAP_DROPPED,     /* there was no room for some events */
    TT_GAP_FROZEN,
    TT_GAP_RESET,
    TT_GAP_DAMAGED,
    TT_GAP_NEW_TRACE, /* a text file holds another trace from here on */
};

/* What may be missing for a stretch of time, while events are not. */
enum tt_layer_source { TT_LAYER_SWITCHES, TT_LAYER_SAMPLES, TT_LAYER_WAITS, TT_LAYER_SOURCES };
enum { TT_EVERY_LAYER_SOURCE = 255 };

enum tt_note_kind {
    TT_NOTE_INFO,   /* the clock, how files were merged */
    TT_NOTE_LOSS,   /* events were overwritten or dropped while recording */
    TT_NOTE_DAMAGE, /* part of the input could not be read */
};

#endif
