#include "platform/call_stack.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <span>

#include "support/escape.hpp"
#include "support/per_thread.hpp"

namespace teamtune {
namespace {

std::optional<Frame> frame_before(void* after) {
  Dl_info symbol{};
  link_map* owner = nullptr;
  if (::dladdr1(after, &symbol, reinterpret_cast<void**>(&owner), RTLD_DL_LINKMAP) == 0) return std::nullopt;
  std::error_code ignored;
  return Frame{.file = std::filesystem::canonical(*owner->l_name == '\0' ? "/proc/self/exe" : owner->l_name, ignored),
               .address = reinterpret_cast<std::uintptr_t>(after) - owner->l_addr - 1};
}

}  // namespace

CallStack stack_of_launch(const detail::KernelType& kernel) {
  // Enough for teamtune's own, Kokkos's and a few wrappers, also where nothing is inlined.
  std::array<void*, 32> returns{};
  CallStack stack{.frames = {}, .types = kernel.type.name()};
  // A program may give each launch a label of its own, and finding a frame's file takes several system calls.
  auto& frames = of_this_thread<std::map<void*, std::optional<Frame>>>();
  for (void* after : std::span(returns).first(::backtrace(returns.data(), returns.size()))) {
    const auto [known, is_new] = frames.try_emplace(after);
    std::optional<Frame>& frame = known->second;
    if (is_new) frame = frame_before(after);
    if (!frame) break;
    stack.frames.push_back(*frame);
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

std::string source_text(const std::string& file, int line) {
  return line > 0 ? source_path(file) + ':' + std::to_string(line) : source_path(file);
}

}  // namespace teamtune
