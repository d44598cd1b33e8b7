/* Puts settings into effect. */
#ifndef TT_RUNTIME_CONFIGURE_H
#define TT_RUNTIME_CONFIGURE_H

/* Sets the defaults, then what the environment says. Call it with the process's lock. */
void tt_configure_from_environment(void);

/* As TimeTrace_set(). What the environment has set stays. */
int tt_configure_set(const char *name, const char *text);

#endif
