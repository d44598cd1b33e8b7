/* Whether the dynamic loader will preload a library into a command. */
#ifndef TT_LAUNCH_EXECUTABLE_H
#define TT_LAUNCH_EXECUTABLE_H

enum tt_executable_kind {
    TT_EXECUTABLE_ORDINARY, /* or it cannot be told */
    TT_EXECUTABLE_STATIC,
    TT_EXECUTABLE_PRIVILEGED,
    TT_EXECUTABLE_FOREIGN, /* for another CPU, or for musl */
};

/* Searches PATH as execvp() does. A script is judged by its interpreter. */
enum tt_executable_kind tt_executable_judge(const char *command);

#endif
