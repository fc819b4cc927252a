// Buffers in shared memory can be saved only from their own host. Where no launcher runs, a process waits in its place.
#pragma once

// Starts `gputrace salvage` for a buffers file, unless this host has the launcher. The program never has it as a child,
// and it holds none of the program's descriptors. Call it with all signals blocked.
void gt_salvager_start(const char *buffers_path);
