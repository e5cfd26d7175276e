// Leaves the results file of a Google Benchmark program to rank 0, under `gate`.
//
// Google Benchmark knows nothing of ranks: each one opens the file that --benchmark_out names, and so empties it or
// writes over rank 0's rows. Here every other rank gets a file of its own instead, with the rank after the name.

#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <string>

#include "platform/launched.hpp"

namespace {

std::FILE* open_for_rank(const char* function, const char* path, const char* mode) {
  const auto next = reinterpret_cast<std::FILE* (*)(const char*, const char*)>(::dlsym(RTLD_NEXT, function));
  const char* shared = std::getenv("BENCHMARK_OUT");
  if (shared == nullptr || path == nullptr || std::strcmp(path, shared) != 0) return next(path, mode);
  const auto launched = teamtune::launched_as();
  if (!launched || launched->rank == 0) return next(path, mode);
  return next((std::string(path) + '.' + std::to_string(launched->rank)).c_str(), mode);
}

}  // namespace

// A C++ library opens an ofstream with one of these.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" std::FILE* fopen(const char* path, const char* mode) { return open_for_rank("fopen", path, mode); }
extern "C" std::FILE* fopen64(const char* path, const char* mode) { return open_for_rank("fopen64", path, mode); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
