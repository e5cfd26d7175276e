#include "platform/call_stack.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <array>
#include <filesystem>
#include <span>

#include "support/escape.hpp"

namespace teamtune {

CallStack stack_of_launch(const detail::KernelType& kernel) {
  // Enough for teamtune's own, Kokkos's and a few wrappers, also where nothing is inlined.
  std::array<void*, 32> returns{};
  CallStack stack{.frames = {}, .types = kernel.type.name()};
  for (void* after : std::span(returns).first(::backtrace(returns.data(), returns.size()))) {
    Dl_info symbol{};
    link_map* owner = nullptr;
    if (::dladdr1(after, &symbol, reinterpret_cast<void**>(&owner), RTLD_DL_LINKMAP) == 0) break;
    std::error_code ignored;
    stack.frames.push_back(
        {.file = std::filesystem::canonical(*owner->l_name == '\0' ? "/proc/self/exe" : owner->l_name, ignored),
         .address = reinterpret_cast<std::uintptr_t>(after) - owner->l_addr - 1});
  }
  return stack;
}

std::string source_path(const std::string& file) {
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  std::error_code ignored;
  std::filesystem::path top = path.parent_path();
  while (top.has_relative_path() && !std::filesystem::exists(top / ".git", ignored)) top = top.parent_path();
  const auto inside = path.lexically_relative(top.has_relative_path() ? top : std::filesystem::current_path(ignored));
  return as_utf8((inside.empty() || *inside.begin() == ".." ? path : inside).string());
}

}  // namespace teamtune
