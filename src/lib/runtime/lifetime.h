/* The top of the runtime: load, exit, and the public calls that act on the whole process. They share a file
 * so that a static link takes all or none of them: a module then never mixes its own copy of the library with
 * another's, and whoever can print also reads the environment and has an exit handler. */
#ifndef TT_RUNTIME_LIFETIME_H
#define TT_RUNTIME_LIFETIME_H

/* Reads the environment, once. It runs at load, and sooner for a constructor that records. */
void tt_lifetime_start(void);

#endif
