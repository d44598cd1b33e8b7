/* The text and file helpers of Util.h. Include that, not this. */
#ifndef PERFUTILS_DETAIL_TEXT_H
#define PERFUTILS_DETAIL_TEXT_H

/* Not <string.h>: clients have globals called index. */
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "../timetrace/cpu.h"
#include "perfutils_detail.h"

namespace PerfUtils {
namespace PerfUtilsDetail {

inline bool succeeded(int status) {
    if (status < 0)
        tt_perfutils_warn("%s", TimeTrace_errorMessage());
    return status >= 0;
}

inline std::vector<int> members(const TimeTraceCpuSet &set) {
    std::vector<int> cpus;
    for (int cpu = -1; (cpu = TimeTraceCpuSet_next(&set, cpu)) >= 0;)
        cpus.push_back(cpu);
    return cpus;
}

struct FileCloser {
    FILE *file;
    ~FileCloser() {
        fclose(file);
    }
};

/* Calls `read` with the opened file, or gives an empty result. */
template <class Result> Result withFile(const char *path, Result (*read)(FILE *)) {
    FILE *file = fopen(path, "re");
    if (!file) {
        tt_perfutils_warn("cannot read %s: %s", path, tt_perfutils_cause());
        return Result();
    }
    FileCloser closer = {file}; /* also if the thread is cancelled */
    return read(closer.file);
}

/* Reads to the end, since files in /proc and /sys do not know their sizes. */
inline bool readAll(FILE *file, std::string &text) {
    char part[4096];
    if (file)
        rewind(file);
    for (size_t size; file && (size = fread(part, 1, sizeof part, file));)
        text.append(part, size);
    if (file && !ferror(file))
        return true;
    tt_perfutils_warn("cannot read a file: %s", file ? tt_perfutils_cause() : "it is not open");
    return false;
}

} // namespace PerfUtilsDetail

namespace Util {

__attribute__((format(printf, 1, 0))) inline std::string vformat(const char *pattern, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    char *made;
    int length = vasprintf(&made, pattern, copy);
    va_end(copy);
    if (length < 0)
        return std::string();
    std::string text(made, static_cast<size_t>(length));
    free(made);
    return text;
}

__attribute__((format(printf, 1, 2))) inline std::string format(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    std::string text = vformat(pattern, arguments);
    va_end(arguments);
    return text;
}

/** Sixteen bytes a line: the offset, the bytes in hex, and those that are printable. */
inline std::string hexDump(const void *start, uint64_t size) {
    const unsigned char *bytes = static_cast<const unsigned char *>(start);
    std::string dump;
    for (uint64_t line = 0; line < size; line += 16) {
        std::string hex, printable;
        for (uint64_t at = line; at < size && at < line + 16; at++) {
            hex += format("%s%02x ", at == line + 8 ? " " : "", bytes[at]);
            printable += bytes[at] >= ' ' && bytes[at] <= '~' ? static_cast<char>(bytes[at]) : '.';
        }
        dump += format("%016" PRIx64 "  %-49s |%s|\n", line, hex.c_str(), printable.c_str());
    }
    return dump;
}

/** Appends the pieces between delimiters. An empty piece counts, unless it is the last. */
inline std::vector<std::string> &split(const std::string &text, char delimiter,
                                       std::vector<std::string> &pieces) {
    for (size_t start = 0; start < text.size(); start += pieces.back().size() + 1)
        pieces.push_back(text.substr(start, text.find(delimiter, start) - start));
    return pieces;
}

inline std::vector<std::string> split(const std::string &text, char delimiter) {
    std::vector<std::string> pieces;
    split(text, delimiter, pieces);
    return pieces;
}

/** The CPUs of a list such as "1-3,5", in the order written; none if it is not such a list. */
inline std::vector<int> parseRanges(const char *list) {
    std::vector<int> cpus;
    TimeTraceCpuSet set;
    if (!PerfUtilsDetail::succeeded(TimeTraceCpuSet_parse(&set, list)))
        return cpus;
    for (const std::string &range : split(list, ','))
        if (TimeTraceCpuSet_parse(&set, range.c_str()) == 0)
            for (int cpu : PerfUtilsDetail::members(set))
                cpus.push_back(cpu);
    return cpus;
}

/** The same for all of a file. */
inline std::vector<int> readRanges(FILE *file) {
    std::string text;
    return PerfUtilsDetail::readAll(file, text) ? parseRanges(text.c_str()) : std::vector<int>();
}

inline std::vector<int> readRanges(const char *path) {
    return PerfUtilsDetail::withFile<std::vector<int>>(path, readRanges);
}

/** All of a file, terminated, to be released with delete[]; or NULL. */
inline char *fileGetContents(FILE *file) {
    std::string text;
    if (!PerfUtilsDetail::readAll(file, text))
        return nullptr;
    return static_cast<char *>(__builtin_memcpy(new char[text.size() + 1], text.c_str(), text.size() + 1));
}

inline char *fileGetContents(const char *path) {
    return PerfUtilsDetail::withFile<char *>(path, fileGetContents);
}

/** The integers in a file, from its start. A piece that is not one is reported and left out. */
inline std::vector<int> readIntegers(int fd, char delimiter) {
    const char *const spaces = " \t\r\n";
    std::string text;
    char part[4096];
    lseek(fd, 0, SEEK_SET);
    for (ssize_t size; (size = read(fd, part, sizeof part)) != 0;) {
        if (size > 0) {
            text.append(part, static_cast<size_t>(size));
        } else if (errno != EINTR) {
            tt_perfutils_warn("cannot read descriptor %d: %s", fd, tt_perfutils_cause());
            break;
        }
    }
    std::vector<int> numbers;
    for (const std::string &piece :
         split(text.substr(text.compare(0, 3, "\xef\xbb\xbf") ? 0 : 3), delimiter)) {
        char *end;
        long long number = strtoll(piece.c_str(), &end, 10);
        size_t length = static_cast<size_t>(end - piece.c_str());
        if (piece.find_first_not_of(spaces, length) != std::string::npos || number < INT_MIN ||
            number > INT_MAX)
            tt_perfutils_warn("descriptor %d: \"%.40s\" is not an int", fd, piece.c_str());
        else if (length)
            numbers.push_back(static_cast<int>(number));
    }
    return numbers;
}

} // namespace Util
} // namespace PerfUtils

#endif
