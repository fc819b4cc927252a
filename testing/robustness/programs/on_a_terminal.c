// Runs a command with a controlling terminal of its own, and with the streams that it was given.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int master = posix_openpt(O_RDWR | O_NOCTTY);
  if (argc > 1 && master >= 0 && unlockpt(master) == 0 && setsid() >= 0 && open(ptsname(master), O_RDWR) >= 0) {
    execvp(argv[1], argv + 1);
  }
  perror(argv[0]);
  return 126;
}
