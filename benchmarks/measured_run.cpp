// Runs a command, and writes its wall time, CPU time and peak memory to a file. A child of Python would count Python's
// memory as its own.
//
//   measured_run FILE COMMAND...

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = ::fork();
  if (child == 0) {
    ::execvp(argv[2], argv + 2);
    ::_exit(127);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || ::wait4(child, &status, 0, &usage) != child) return 2;
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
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
