/* Loads, runs and unloads each plugin that is named, and prints where it was. */
#include <dlfcn.h>
#include <stdio.h>

#include "subject.h"

APART void shared(void) {
    sink++;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        if (!plugin)
            return fputs(dlerror(), stderr), 1;
        printf("%p\n", ((void *(*)(void))dlsym(plugin, "run"))());
        dlclose(plugin);
    }
    return 0;
}
