/* A trace of last-level cache misses in place of time. */
#ifndef PERFUTILS_CACHETRACE_H
#define PERFUTILS_CACHETRACE_H

#include <string>

#include "Util.h"

namespace PerfUtils {

/** The last 10,000 events of one writer. Where misses cannot be counted, stderr says why once, and every
 *  count is 0. */
class CacheTrace {
  public:
    /** print() appends to this file, or with NULL writes to stdout. */
    explicit CacheTrace(const char *filename = nullptr)
        : hasPath(filename != nullptr), path(filename ? filename : ""), count(0), events() {}

    /** The caller keeps `message` alive. The default count is the calling thread's. */
    void record(const char *message, uint64_t misses = tt_perfutils_cache_misses()) {
        events[count++ % mostEvents] = Event{misses, message};
    }

    /** The same, with no instruction passing it either way. */
    void serialRecord(const char *message) {
        Util::serialize();
        record(message);
        Util::serialize();
    }

    void print() const {
        const char *name = hasPath ? path.c_str() : nullptr;
        std::string text = getTrace() + (count ? "\n" : "");
        if (FILE *stream = tt_perfutils_open(name, "ae")) {
            fputs(text.c_str(), stream);
            tt_perfutils_close(stream, name);
        }
    }

    std::string getTrace() const {
        std::string text = count ? "" : "No cache trace events to print";
        const uint64_t first = count < mostEvents ? 0 : count - mostEvents;
        uint64_t start = events[first % mostEvents].misses, previous = start;
        for (uint64_t i = first; i < count; i++) {
            const Event &event = events[i % mostEvents];
            text += Util::format("%s%6" PRIu64 " misses (+%4" PRIu64 " misses): %s", i == first ? "" : "\n",
                                 event.misses - start, event.misses - previous,
                                 event.message ? event.message : "(null)");
            previous = event.misses;
        }
        return text;
    }

    void reset() {
        count = 0;
    }

    /** It prints to CacheTrace.log, and is never destroyed. */
    static CacheTrace *getGlobalInstance() {
        static CacheTrace *instance = new CacheTrace("CacheTrace.log");
        return instance;
    }

  private:
    static const uint64_t mostEvents = 10000;

    struct Event {
        uint64_t misses;
        const char *message;
    };

    bool hasPath;
    std::string path;
    uint64_t count;
    Event events[mostEvents];
};

} // namespace PerfUtils

#endif
