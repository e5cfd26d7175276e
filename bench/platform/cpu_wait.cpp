#include "platform/cpu_wait.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <sstream>
#include <utility>

#include "platform/runtime.hpp"

namespace teamtune {

CpuWait::CpuWait() {
  std::mutex mutex;
  on_each_host_thread([&](int /*thread*/) {
    const std::scoped_lock lock(mutex);
    threads_.push_back({.counters = Descriptor(::open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC))});
  });
}

double CpuWait::seconds() {
  double longest = 0;
  for (Thread& thread : threads_) {
    std::array<char, 80> text{};
    if (::pread(thread.counters.get(), text.data(), text.size() - 1, 0) <= 0) continue;
    double running_ns = 0;
    double waiting_ns = 0;
    std::istringstream(text.data()) >> running_ns >> waiting_ns;
    longest = std::max(longest, (1e-9 * waiting_ns) - thread.seconds);
    thread.seconds = 1e-9 * waiting_ns;
  }
  return seconds_ += longest;
}

}  // namespace teamtune
