// Preloaded to show a program another node: a C++ stream on /proc/cpuinfo reads DESCRIBED_NODE/proc/cpuinfo if there is
// such a file, and so on.

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

std::FILE* open_described(const char* function, const char* path, const char* mode) {
  const auto open = reinterpret_cast<decltype(&std::fopen)>(dlsym(RTLD_NEXT, function));
  const char* root = std::getenv("DESCRIBED_NODE");
  const std::string described = std::string(root != nullptr ? root : "") + path;
  return open(access(described.c_str(), F_OK) == 0 ? described.c_str() : path, mode);
}

}  // namespace

// Which of the two a stream calls depends on how the C++ library was built.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" std::FILE* fopen(const char* path, const char* mode) { return open_described("fopen", path, mode); }
extern "C" std::FILE* fopen64(const char* path, const char* mode) { return open_described("fopen64", path, mode); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
