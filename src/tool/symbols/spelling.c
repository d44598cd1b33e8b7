#include "symbols/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static bool starts_with_any(const char *text, const char *const *starts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strncmp(text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

bool tt_spelling_is_system_module(const char *name) {
    static const char *const starts[] = {"libc.so",  "libc-2.",     "libm.so",   "libm-2.",  "libpthread",
                                         "libdl.so", "libdl-2.",    "librt.so",  "librt-2.", "ld-linux",
                                         "ld-2.",    "ld-musl",     "libstdc++", "libc++",   "libgcc_s.",
                                         "[vdso]",   "libtimetrace"};
    return starts_with_any(name, starts, TT_COUNT(starts));
}

/* These are compiled or linked into the program's own file. */
bool tt_spelling_is_system_function(const char *name) {
    static const char *const starts[] = {"std::", "__gnu_cxx::", "__gthread_", "__libc_", "TimeTrace_"};
    return starts_with_any(name, starts, TT_COUNT(starts)) || strcmp(name, "_start") == 0;
}

#ifdef TT_HAS_LIBDW

enum { LONGEST_ARGUMENTS = 32 };

/* The Itanium C++ ABI's, from libstdc++. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status); // NOLINT

/* Other dots stay, as in Go's "main.serve". */
static void drop_suffixes(char *symbol) {
    static const char *const suffixes[] = {"cold",     "part", "isra",       "constprop",
                                           "lto_priv", "llvm", "localalias", "__uniq"};
    if (symbol[0] != '(' && !strchr(symbol, '/'))
        symbol[strcspn(symbol, "@")] = 0;
    for (char *dot = symbol; (dot = strchr(dot, '.')); dot++) {
        size_t length = strcspn(dot + 1, ".");
        for (size_t i = 0; i < TT_COUNT(suffixes); i++) {
            if (strlen(suffixes[i]) == length && memcmp(dot + 1, suffixes[i], length) == 0) {
                *dot = 0;
                return;
            }
        }
    }
}

/* Returns whether there were any. After them a function has only qualifiers, where a static variable has more
 * of its name. */
static bool drop_parameters(char *name) {
    char *close = strrchr(name, ')');
    if (!close || strpbrk(close, ":>}"))
        return false;
    int depth = 0;
    for (char *at = close; at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) {
            *at = 0;
            return true;
        }
    }
    return false;
}

/* Where the qualified name that reaches `end` starts, or NULL if `end` is inside brackets. */
static const char *find_start(const char *name, const char *end) {
    int depth = 0;
    for (const char *at = end; at-- > name;) {
        depth += !!strchr(">)}]", *at) - !!strchr("<({[", *at);
        if (depth < 0)
            return NULL;
        if (*at == ' ' && !depth && strncmp(at, " const::", 8) != 0)
            return at + 1;
    }
    return name;
}

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* Only a template has one. The search goes backwards, since a return type may hold a `<` that is no bracket.
 * An operator's name has brackets and spaces of its own. */
static void drop_return_type(char *name) {
    const char *end = name + strlen(name), *start = NULL;
    if (end[-1] != '>')
        return;
    for (const char *at = name; !start && (at = strstr(at, "operator")); at++)
        if ((at == name || !is_in_word(at[-1])) && !is_in_word(at[strlen("operator")]))
            start = find_start(name, at);
    start = start ? start : find_start(name, end);
    if (start)
        memmove(name, start, strlen(start) + 1);
}

static void drop_rust_hash(char *name) {
    const size_t digits = 16, length = strlen(name);
    char *hash = length > digits + 3 ? name + length - digits - 3 : NULL;
    if (hash && memcmp(hash, "::h", 3) == 0 && strspn(hash + 3, "0123456789abcdef") == digits)
        *hash = 0;
}

/* Gives the bracket that closes the one at `open`, or NULL. */
static char *find_closing(char *open) {
    int depth = 0;
    for (char *at = open; *at; at++) {
        depth += (*at == '<') - (*at == '>' && at[-1] != '-');
        if (!depth)
            return at;
    }
    return NULL;
}

/* Those of the standard library's templates run to thousands of characters. */
static void drop_long_arguments(char *name) {
    for (char *at = name; *at; at++) {
        if (strncmp(at, "operator<", 9) == 0)
            at += at[9] == '<' ? 10 : 9;
        char *close = *at == '<' ? find_closing(at) : NULL;
        if (!*at)
            return;
        if (close && close - at > LONGEST_ARGUMENTS)
            memmove(mempcpy(at + 1, "...", 3), close, strlen(close) + 1);
    }
}

char *tt_spelling_of(const char *symbol) {
    char *plain = strdup(symbol);
    if (!plain)
        return NULL;
    drop_suffixes(plain);
    int status;
    char *demangled = strncmp(plain, "_Z", 2) == 0 ? __cxa_demangle(plain, NULL, NULL, &status) : NULL;
    if (!demangled) {
        drop_long_arguments(plain);
        return plain;
    }
    free(plain);
    if (drop_parameters(demangled))
        drop_return_type(demangled);
    drop_rust_hash(demangled);
    drop_long_arguments(demangled);
    return demangled;
}

#endif
