/* The temporary folder in which the processes of a run make their live files. */
#ifndef TT_LAUNCH_FOLDER_H
#define TT_LAUNCH_FOLDER_H

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct tt_folder {
    char path[PATH_MAX]; /* absolute */
    DIR *listing;
    uint64_t free_bytes; /* when it was made */
};

/* Sets the message. */
int tt_folder_create(struct tt_folder *folder);

/* Removes the folder unless it holds files, and returns whether it does. */
bool tt_folder_close(struct tt_folder *folder);

/* Removes its files first. */
void tt_folder_remove(struct tt_folder *folder);

#endif
