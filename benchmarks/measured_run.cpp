// Runs a command, and writes its wall time, CPU time and peak memory to a file. A child of Python would count Python's
// memory as its own.
//
//   measured_run FILE SECONDS COMMAND...
//
// Unless SECONDS is 0, it ends the command after so much CPU time, and exits with 124.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = ::fork();
  if (child == 0) {
    const rlim_t limit = std::strtoul(argv[2], nullptr, 10);
    if (const rlimit both{limit, limit}; limit > 0) ::setrlimit(RLIMIT_CPU, &both);
    ::execvp(argv[3], argv + 3);
    ::_exit(127);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || ::wait4(child, &status, 0, &usage) != child) return 2;
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL && usage.ru_utime.tv_sec > 0) return 124;
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + (1e-6 * static_cast<double>(time.tv_usec));
  };
  std::FILE* const out = std::fopen(argv[1], "we");
  if (out == nullptr) return 2;
  std::fprintf(out, "%g %g %ld\n", wall.count(), seconds(usage.ru_utime) + seconds(usage.ru_stime),
               1024 * usage.ru_maxrss);
  std::fclose(out);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128;
}
