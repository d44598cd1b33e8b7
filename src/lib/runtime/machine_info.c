#include "runtime/machine_info.h"

#include <string.h>
#include <sys/utsname.h>

#include "base/file.h"

static void copy_line(char *to, size_t size, const char *text) {
    size_t length = strcspn(text, "\n");
    memcpy(to, text, length < size ? length : size - 1);
}

void tt_machine_info_fill(struct tt_process_info *info) {
    struct utsname system;
    tt_file_read_text("/proc/sys/kernel/random/boot_id", info->boot_id, sizeof info->boot_id);
    if (uname(&system) == 0) {
        copy_line(info->host, sizeof info->host, system.nodename);
        copy_line(info->kernel, sizeof info->kernel, system.release);
    }
    /* The first CPU's lines are enough, and the kernel makes no more than is read. */
    char text[320];
    tt_file_read_text("/proc/cpuinfo", text, sizeof text);
    const char *line = strstr(text, "model name"), *model = line ? strstr(line, ": ") : NULL;
    if (model)
        copy_line(info->cpu_model, sizeof info->cpu_model, model + 2);
}
