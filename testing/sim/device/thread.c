#include "testing/sim/device/thread.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "testing/sim/device/settings.h"

void sim_start_thread(void *(*run)(void *)) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  int error = pthread_create(&thread, NULL, run, NULL);
  if (error) {
    sim_fatal("start the engine's thread: %s", strerror(error));
  }
  pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}
