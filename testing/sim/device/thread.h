// The thread on which a simulated GPU works.
#pragma once

// Starts a detached thread. Hardware takes none of the program's signals, so neither does this.
void sim_start_thread(void *(*run)(void *));
