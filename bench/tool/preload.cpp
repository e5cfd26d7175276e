// Tells every version of Kokkos which tool to load, without a word from it.
//
// Up to 3.6 Kokkos reads only KOKKOS_PROFILE_LIBRARY. Later versions read KOKKOS_TOOLS_LIBS, and complain when the old
// variable is set. So teamtune sets the new one, and this answers for the old one where the caller knows no other.

#include <unistd.h>

#include <cstring>

#include "platform/process/preloadable.hpp"
#include "segment.hpp"

namespace {

constexpr char old_name[] = "KOKKOS_PROFILE_LIBRARY";
constexpr char new_name[] = "KOKKOS_TOOLS_LIBS";

char* find_variable(const char* name) { return *name != '\0' ? teamtune::view::find_variable(environ, name) : nullptr; }

// A Kokkos that knows the new name has it among the same constants as the old one, which it has just passed to us.
bool caller_knows_new_name(const char* constant) {
  bool knows = true;
  teamtune::tool::for_segments_beside(constant, [&](std::span<char> segment, bool /*is_writable*/) {
    if (constant >= segment.data() && constant < segment.data() + segment.size())
      knows = ::memmem(segment.data(), segment.size(), new_name, sizeof new_name) != nullptr;
  });
  return knows;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" char* getenv(const char* name) noexcept {
  char* value = find_variable(name);
  if (value == nullptr && std::strcmp(name, old_name) == 0 && !caller_knows_new_name(name))
    return find_variable(new_name);
  // A script has chosen a tool of its own, and Kokkos would abort on seeing two.
  if (std::strcmp(name, new_name) == 0 && find_variable(old_name) != nullptr) return nullptr;
  return value;
}
