/* What the user has chosen on the screen, and how each key changes that. */
#ifndef TT_TOP_KEYS_H
#define TT_TOP_KEYS_H

#include "top/listing.h"

struct tt_controls {
    struct tt_choice choice;
    bool is_typing; /* the filter */
    bool is_done;

    bool is_in_rows; /* the arrows scroll those, and do not choose a story */
    int first_row;   /* this and the next two may be out of range until they are drawn */
    int first_step;
    int chosen;              /* the place of a story */
    uint64_t chosen_serial;  /* so that the choice follows its story as others overtake it; or 0 */
    struct tt_story *opened; /* a copy, which stays however old it gets; or NULL */
    int page;                /* lines that Page Down goes on by */
};

/* `chosen` is the story that is marked on the screen, or NULL. Returns 0 or -ENOMEM. */
int tt_controls_press(struct tt_controls *controls, int key, const struct tt_story *chosen);

/* Appends the last line of the screen: the keys that work now, or the filter that is being typed. */
void tt_controls_describe(const struct tt_controls *controls, struct tt_output *line);

#endif
