// Preloaded into every test. MPI libraries wait by spinning, so that with more ranks or other work than CPUs each
// message would take a whole time slice.

#include <dlfcn.h>
#include <unistd.h>

#include "simulated_clock.hpp"

namespace {

// Sleeping gets the CPU back sooner than yielding does.
int resting_when_idle(int events) {
  constexpr int most_idle_polls = 200;
  thread_local int idle_polls = 0;
  idle_polls = events == 0 ? idle_polls + 1 : 0;
  if (idle_polls > most_idle_polls) {
    idle_polls = 0;
    ::usleep(20);
    if (simulated_wait_for_ranks != nullptr) simulated_wait_for_ranks();
  }
  return events;
}

}  // namespace

extern "C" int ucp_worker_progress(void* worker) {
  static void* next = nullptr;
  if (next == nullptr) next = dlsym(RTLD_NEXT, "ucp_worker_progress");
  return resting_when_idle(reinterpret_cast<int (*)(void*)>(next)(worker));
}

extern "C" int opal_progress() {
  static void* next = nullptr;
  if (next == nullptr) next = dlsym(RTLD_NEXT, "opal_progress");
  return resting_when_idle(reinterpret_cast<int (*)()>(next)());
}
