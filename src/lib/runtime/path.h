/* The paths of the `output` and `live` settings. */
#ifndef TT_RUNTIME_PATH_H
#define TT_RUNTIME_PATH_H

#include <limits.h>
#include <stdbool.h>

/* Expands %h and %q{VAR} and makes the path absolute, so that a later chdir or setenv changes nothing. %p and
 * %% are left for tt_path_expand(). "" and "-" stay as they are. Returns 0, or -errno with the message set.
 */
int tt_path_prepare(char pattern[PATH_MAX], const char *text);

/* Safe in a signal handler. A forked child's path gets its pid even without %p. A non-zero `serial` is added
 * too. Both go before the extension. Returns false if the result is too long. */
bool tt_path_expand(char path[PATH_MAX], const char *pattern, bool is_forked, unsigned serial);

/* Puts a dot and `word` before the extension. Returns false if the result would be too long. */
bool tt_path_add_word(char path[PATH_MAX], const char *word);

/* Whether the name asks for a .ttrace file rather than text. */
bool tt_path_is_binary(const char *path);

#endif
