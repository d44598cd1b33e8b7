/* The executable or shared object that this copy of the library is linked into. */
#ifndef TT_BASE_MODULE_H
#define TT_BASE_MODULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As dlopen and dlsym, but NULL where there are none: in a static program. */
void *tt_module_open(const char *name, int flags);
void *tt_module_symbol(void *library, const char *name);

/* Makes dlclose leave the module in memory, since thread destructors point into it. */
void tt_module_keep_loaded(void);

/* The addresses of a module's variables. */
struct tt_module_data {
    uintptr_t start, end;
};

/* Those of the program and of this module, which are never unloaded. It takes no lock. */
void tt_module_find_lasting_data(struct tt_module_data lasting[2]);

/* A child of a process with threads may have inherited the loader's lock from one that is gone, and would
 * wait for it for ever. There, tt_module_visit_data() must not be called, and tt_module_find_copies() takes
 * every earlier copy to have recorded. */
void tt_module_before_fork(void);
void tt_module_after_fork(void);
bool tt_module_may_be_locked_out(void);

/* Visits those of every module, none of which can be unloaded meanwhile. Returns false without a visit if the
 * loader is in the middle of a change: the caller may be a signal handler that has interrupted it. */
bool tt_module_visit_data(void (*visit)(struct tt_module_data data));

/* Copies of the static library in several modules may each have a recorder. They find each other through an
 * ELF note, so that they do not write over each other's output. */
struct tt_module_copies {
    bool is_first;        /* no copy is loaded before this one */
    int recording_before; /* copies before this one that have recorded */
    int recording;        /* all that have */
};

void tt_module_set_recording(bool recording);
struct tt_module_copies tt_module_find_copies(void);

/* Whether these bytes of some module hold that note. */
bool tt_module_has_note(const void *bytes, size_t size);

#endif
