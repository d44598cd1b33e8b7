#include "import/foreign.h"

#include <string.h>

#include "base/array.h"

#define COMPRESSED(tool, reader) \
    "it seems to be compressed with " tool "; pipe it in, as in `" reader " FILE | timetrace print -`"
#define EXPORTED(what) \
    "it seems to be " what ", which cannot be read back; use the trace that it was made from"

enum { ANYWHERE = -1 };

struct sign {
    int offset;
    const char *bytes, *verdict;
};

static const struct sign magic_numbers[] = {
    {0, "\x1f\x8b", COMPRESSED("gzip", "zcat")},
    {0, "\x28\xb5\x2f\xfd", COMPRESSED("zstd", "zstdcat")},
    {0, "\xfd\x37zXZ", COMPRESSED("xz", "xzcat")},
    {4, "1AY&SY", COMPRESSED("bzip2", "bzcat")},
    {0, "\x04\x22\x4d\x18", COMPRESSED("lz4", "lz4cat")},
    {0, "PK\x03\x04", "it seems to be a zip archive; unpack it first"},
    {0, "7z\xbc\xaf", "it seems to be a 7-Zip archive; unpack it first"},
    {0, "\177ELF", "it seems to be a program; to trace a program, use `timetrace run -- PROGRAM`"},
    {0, "PERFILE2", "it seems to be a perf.data file; read it with `perf report`"},
    {0, "\x89PNG", "it seems to be a PNG image"},
    {0, "%PDF-", "it seems to be a PDF document"},
};

/* These count only in a file that has zero bytes. */
static const struct sign binary_magic_numbers[] = {
    {257, "ustar", "it seems to be a tar archive; unpack it first"},
};

static const struct sign binary_hints[] = {
    {0, "\n", EXPORTED("a Perfetto trace")},
    {0, "", "it seems to be binary data, and not a .ttrace file"},
};

static const struct sign text_hints[] = {
    {0, "time_ns,", EXPORTED("a CSV export")},
    {0, "{\n  \"context\"", "it seems to be a benchmark's JSON, which diff and report take from a file"},
    {0, "{", EXPORTED("JSON")},
    {0, "[{", EXPORTED("JSON")},
    {0, "[\n", EXPORTED("JSON")},
    {0, "<", EXPORTED("HTML or XML")},
    {0, "kind,name,", EXPORTED("a summary")},
    {ANYWHERE, "Median      Min", EXPORTED("a summary")},
    {ANYWHERE, " misses (+", "it seems to be a CacheTrace, which has counts and no times"},
    {ANYWHERE, " [C0", "it seems to be a raw Homa trace that has lost its first line, \"cpu_khz: RATE\""},
    {0, "# tracer:", "it seems to be ftrace's output, which Perfetto can open"},
    {0, "#!", "it seems to be a script; to trace a program, use `timetrace run -- PROGRAM`"},
};

static const char *look_up(const struct sign *signs, size_t count, const char *head, size_t size) {
    for (const struct sign *sign = signs; sign < signs + count; sign++) {
        size_t length = strlen(sign->bytes);
        if (sign->offset == ANYWHERE
                ? memmem(head, size, sign->bytes, length) != NULL
                : sign->offset + length <= size && memcmp(head + sign->offset, sign->bytes, length) == 0)
            return sign->verdict;
    }
    return NULL;
}

const char *tt_foreign_identify(const char *head, size_t size) {
    const char *verdict = look_up(magic_numbers, TT_COUNT(magic_numbers), head, size);
    if (verdict || !memchr(head, '\0', size))
        return verdict;
    return look_up(binary_magic_numbers, TT_COUNT(binary_magic_numbers), head, size);
}

static bool is_binary(const char *head, size_t size) {
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)head[i] < '\a')
            return true;
    return false;
}

const char *tt_foreign_guess(const char *head, size_t size) {
    if (!size)
        return "it is empty";
    return is_binary(head, size) ? look_up(binary_hints, TT_COUNT(binary_hints), head, size)
                                 : look_up(text_hints, TT_COUNT(text_hints), head, size);
}
