// Keeps the writers of a Google Benchmark results file apart, under `gate`.
//
// Every process that gets --benchmark_out opens that one file, and so empties it or writes over its rows: each MPI
// rank, and each program that a script runs. Here a rank other than 0 gets FILE.RANK instead, and what an earlier
// program wrote moves to FILE~1, FILE~2 and so on.

#include <dlfcn.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstring>
#include <string>

#include "support/launched.hpp"

namespace {

bool has_text(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && status.st_size > 0;
}

void set_aside(const std::string& path) {
  int number = 1;
  while (has_text(path + '~' + std::to_string(number))) ++number;
  std::rename(path.c_str(), (path + '~' + std::to_string(number)).c_str());
}

std::FILE* open_apart(const char* function, const char* path, const char* mode) {
  const auto next = reinterpret_cast<std::FILE* (*)(const char*, const char*)>(::dlsym(RTLD_NEXT, function));
  const char* shared = std::getenv("BENCHMARK_OUT");
  if (shared == nullptr || path == nullptr || std::strcmp(path, shared) != 0) return next(path, mode);
  std::string own = path;
  if (const auto launched = teamtune::launched_as(); launched && launched->rank != 0)
    own += '.' + std::to_string(launched->rank);
  if (mode[0] == 'w' && has_text(own)) set_aside(own);
  return next(own.c_str(), mode);
}

}  // namespace

// A C++ library opens an ofstream with one of these.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" std::FILE* fopen(const char* path, const char* mode) { return open_apart("fopen", path, mode); }
extern "C" std::FILE* fopen64(const char* path, const char* mode) { return open_apart("fopen64", path, mode); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
