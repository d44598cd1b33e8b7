#!/bin/sh
# Usage: archive-script.sh FOLDER NAME
# Prints the linker script that stands in for FOLDER/NAME.a before glibc 2.34.
cat <<END
/* With this C library the archive needs two more libraries, and only a script can ask for them.
   The folder is for GNU ld before 2.35, which does not look beside the script. */
SEARCH_DIR("$1")
INPUT($2-objects.a -lpthread -ldl)
END
