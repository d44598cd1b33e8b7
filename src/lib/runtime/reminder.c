#include "runtime/reminder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/shield.h"
#include "runtime/destination.h"
#include "runtime/path.h"
#include "runtime/process.h"

enum { MOST_NAMES = 1000 };

/* Static, to spare a signal handler's stack. */
static char path[PATH_MAX];
static struct tt_block scratch;

static pid_t author; /* of the file at `path`, or 0 */

struct file_saver {
    struct tt_saver saver;
    int fd;
};

static int write_block(struct tt_saver *saver, const struct tt_block *block) {
    return tt_file_write_all(((struct file_saver *)saver)->fd, block, sizeof *block);
}

static int write_binary(int fd, const char *note) {
    struct file_saver file = {{.write = write_block}, fd};
    int status = tt_saver_start(&file.saver, &scratch);
    tt_block_start(&scratch, TT_BLOCK_CATALOG, 0);
    uint32_t *words = tt_block_add_record(&scratch, TT_RECORD_NOTE, 1 + tt_words_for(strlen(note) + 1));
    words[0] = TT_NOTE_LOSS;
    memcpy(words + 1, note, strlen(note) + 1);
    status = status ? status : file.saver.sink.put(&file.saver.sink, &scratch);
    return status ? status : tt_saver_end(&file.saver, &scratch);
}

static int write_text(int fd, const char *note) {
    char *text = (char *)&scratch;
    int length = snprintf(text, sizeof scratch,
                          "CYCLES_PER_SECOND 1000000000.000000\nSTART_CYCLES 0\n# lost: %s\n", note);
    return tt_file_write_all(fd, text, (size_t)length);
}

/* The name may be taken by the program that this process ran before exec(). */
static int create_file(void) {
    for (unsigned serial = 0; serial < MOST_NAMES; serial++) {
        if (!tt_path_expand(path, tt_process.output, true, serial) ||
            !tt_path_add_word(path, TT_REMINDER_WORD))
            break;
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
    return -1;
}

void tt_reminder_leave(void) {
    TT_SHIELD_WRITES();
    tt_reminder_remove();
    int fd = !tt_process.pool->is_file && tt_destination_is_own_file(path) ? create_file() : -1;
    if (fd < 0)
        return;
    char note[256];
    snprintf(note, sizeof note,
             "process %d recorded events that it has not written: it is still running, called exec, daemon "
             "or _exit, "
             "or was killed; TIMETRACE_LIVE or `timetrace run` keeps such events",
             (int)tt_process.pid);
    int status = (tt_path_is_binary(path) ? write_binary : write_text)(fd, note);
    close(fd);
    author = tt_process.pid;
    if (status)
        tt_reminder_remove();
}

void tt_reminder_remove(void) {
    if (author && author == tt_process_id())
        unlink(path);
    author = 0;
}
