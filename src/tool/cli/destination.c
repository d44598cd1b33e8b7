#include "cli/destination.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "base/new_file.h"
#include "base/parse.h"
#include "cli/input.h"
#include "format/layout.h"
#include "import/folder.h"
#include "report/stdout.h"

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
static struct tt_new_file file = {.fd = -1, .folder = -1};
static struct tt_output output;

const char *tt_destination_writer(const char *path) {
    static const struct {
        const char *extension, *command;
    } writers[] = {{".ttrace", "export"},  {".txt", "export"},    {".json", "export"}, {".csv", "export"},
                   {".pftrace", "export"}, {".folded", "export"}, {".html", "report"}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < TT_COUNT(writers); i++)
        if (tt_parse_is_word(extension, writers[i].extension))
            return writers[i].command;
    return NULL;
}

static void abandon_and_die(int number) {
    tt_new_file_abandon(&file);
    raise(number);
}

static void clean_up_on_signals(void) {
    for (size_t i = 0; i < TT_COUNT(fatal_signals); i++) {
        struct sigaction action = {.sa_handler = abandon_and_die, .sa_flags = (int)SA_RESETHAND}, old;
        if (sigaction(fatal_signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

static bool is_input(const char *path, int count, char *const *inputs) {
    struct stat target, input;
    if (stat(path, &target) || !S_ISREG(target.st_mode))
        return false;
    tt_paths files = {0};
    bool is_found = false;
    for (int i = 0; i < count; i++)
        tt_paths_add(&files, inputs[i], NULL);
    for (size_t i = 0; i < files.count; i++) {
        int failed =
            strcmp(files.items[i], "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(files.items[i], &input);
        is_found |= !failed && input.st_dev == target.st_dev && input.st_ino == target.st_ino;
    }
    tt_paths_free(&files);
    return is_found;
}

/* With --pid, a live file may be an input that no path names. */
static bool may_be_read_by_pid(const char *path) {
    struct tt_file_header header = {0};
    struct stat target;
    if (!tt_input_list(0, NULL).pid_count || stat(path, &target) || !S_ISREG(target.st_mode))
        return false;
    FILE *stream = fopen(path, "re");
    bool is_live = stream && fread(&header, sizeof header, 1, stream) == 1 && header.magic == TT_MAGIC &&
                   header.state == TT_FILE_LIVE;
    if (stream)
        fclose(stream);
    return is_live;
}

struct tt_output *tt_destination_open(const char *path, int input_count, char *const *inputs) {
    if (strcmp(path, "-") == 0)
        return tt_output_open_fd(&output, STDOUT_FILENO) ? NULL : &output;
    if (is_input(path, input_count, inputs)) {
        tt_error_describe("\"%s\" is also an input and would be lost; choose another name for the output",
                          path);
        return NULL;
    }
    if (may_be_read_by_pid(path)) {
        tt_error_describe(
            "\"%s\" is a live file, which its process would lose; choose another name for the output", path);
        return NULL;
    }
    clean_up_on_signals();
    if (tt_new_file_open(&file, path))
        return NULL;
    if (tt_output_open_fd(&output, file.fd)) {
        tt_new_file_abandon(&file);
        return NULL;
    }
    return &output;
}

int tt_destination_close(int status) {
    if (file.fd < 0)
        return tt_stdout_close(&output, status);
    int written = tt_output_close(&output);
    if (status) {
        tt_new_file_abandon(&file);
        return status;
    }
    return tt_new_file_finish(&file, written);
}
