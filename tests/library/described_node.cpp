// Preloaded to show a program another node: a C++ stream on /proc/cpuinfo reads DESCRIBED_NODE/proc/cpuinfo if there is
// such a file, and so on.

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" std::FILE* fopen64(const char* path, const char* mode) {
  static const auto open = reinterpret_cast<decltype(&fopen64)>(dlsym(RTLD_NEXT, "fopen64"));
  const char* root = std::getenv("DESCRIBED_NODE");
  const std::string described = std::string(root != nullptr ? root : "") + path;
  return open(access(described.c_str(), F_OK) == 0 ? described.c_str() : path, mode);
}
