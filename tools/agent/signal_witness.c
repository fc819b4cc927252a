// Idles until its input ends. tools/gputrace/internal/child/witness_linux.go says why.
#include <unistd.h>

int main(void) {
  char byte;
  return read(STDIN_FILENO, &byte, 1) != 0;
}
