/* --group-by. Read its word with tt_grouping_parse(). */
#ifndef TT_CLI_GROUP_OPTION_H
#define TT_CLI_GROUP_OPTION_H

#include "analyze/names.h"

#define TT_GROUP_OPTION(word)                                                                          \
    {                                                                                                  \
        .name = "group-by", .value = "KEY", .help = "split by an argument (arg1 to arg8), or by line", \
        .given = (word)                                                                                \
    }

#endif
