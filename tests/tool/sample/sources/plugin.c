#include "spin.h"

#ifdef SECOND
#define IN_PLUGIN in_second
#else
#define IN_PLUGIN in_first
#endif

SPINNER(IN_PLUGIN)

void enter(void);
void enter(void) {
    IN_PLUGIN();
    sink++;
}
