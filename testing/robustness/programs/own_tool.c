// A tool for HSA_TOOLS_LIB that says when the runtime starts it.
#include <stdbool.h>
#include <stdio.h>

bool OnLoad(void) { return puts("the program's own tool was loaded") >= 0; }
