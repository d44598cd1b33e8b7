/* A shared object that records. It is linked once with the shared library and once with the static one. */
#include "lib/runtime/scenario.h"

void plugin_record(unsigned series, unsigned first, unsigned count);

void plugin_record(unsigned series, unsigned first, unsigned count) {
    static const char *volatile format = "a format from %s";
    record_items(series, first, count);
    TimeTrace_record(format, "the plugin");
}
