// What private files cost a program: nanoseconds for a call, and microseconds to start a process. Run it as it is, and
// in a view:
//   teamtune sweep --quick --axis n=1 --shared-path times -- sh -c 'view_overhead > times' {n}

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace {

template <class Call>
double median_seconds(int calls, const Call& call) {
  std::vector<double> samples(15);
  for (double& sample : samples) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call();
    sample = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

void start_true() {
  std::string name = "/bin/true";
  std::array<char*, 2> arguments{name.data(), nullptr};
  pid_t child = 0;
  if (::posix_spawn(&child, name.c_str(), nullptr, nullptr, arguments.data(), environ) == 0)
    ::waitpid(child, nullptr, 0);
}

}  // namespace

int main() {
  const char* original = "/usr/include/linux/fs.h";
  const char* own = "view_overhead.scratch";
  struct stat status{};
  const auto show = [](const char* what, const auto& call) {
    std::printf("%-28s %6.0f ns\n", what, 1e9 * median_seconds(1000, call));
  };
  show("open and close to write", [&] { ::close(::open(own, O_WRONLY | O_CREAT, 0600)); });
  show("open and close to read", [&] { ::close(::open(original, O_RDONLY)); });
  show("stat", [&] { ::stat(original, &status); });
  std::printf("%-28s %6.0f us\n", "start /bin/true", 1e6 * median_seconds(20, start_true));
  return ::unlink(own);
}
