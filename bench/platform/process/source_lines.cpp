#include "platform/process/source_lines.hpp"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <filesystem>
#include <map>
#include <regex>

#include "platform/host.hpp"
#include "platform/process/process.hpp"

namespace teamtune {
namespace {

// One function of a frame, which has several where the compiler has inlined.
struct Call {
  std::string function;
  std::string file;
  int line = 0;
};

using Calls = std::map<std::uint64_t, std::vector<Call>>;

// For each address, addr2line prints the address, and then two lines for each function from the innermost on.
void read_calls(const std::string& file, Calls& calls) {
  std::vector<std::string> command{"addr2line", "--addresses", "--functions", "--inlines", "--demangle", "-e", file};
  for (const auto& [address, unread] : calls) command.push_back(fmt::format("{:#x}", address));
  Transcript printed;
  constexpr double most_seconds = 60;
  if (run_process(command, usable_cpus(), {.quiet = true, .max_seconds = most_seconds, .transcript = &printed})
          .status != 0)
    return;
  std::vector<Call>* frame = nullptr;
  std::string function;
  printed.for_each_line([&](std::string_view text) {
    const std::string line(text.substr(0, text.rfind(" (discriminator ")));
    const auto colon = line.rfind(':');
    if (function.empty() && line.starts_with("0x")) {
      frame = &calls[std::stoull(line, nullptr, 16)];
    } else if (function.empty() || colon == std::string::npos ||
               line.find_first_not_of("0123456789?\n", colon + 1) != std::string::npos) {
      // A long name comes in several pieces.
      function += line;
    } else if (frame != nullptr) {
      frame->push_back({std::exchange(function, {}), line.substr(0, colon), std::atoi(&line[colon + 1])});
    }
  });
}

bool is_in_a_library(const Call& call) {
  const std::filesystem::path file = call.file;
  return file.filename().string().starts_with("Kokkos_") || call.file.find("include/teamtune/") != std::string::npos ||
         call.file.find("/c++/") != std::string::npos;
}

// The functor's name without its scopes and arguments; for a lambda, what compilers call any.
std::regex functor_pattern(const std::string& mangled) {
  const std::string types = boost::core::demangle(mangled.c_str());
  if (types == mangled || types.find("{lambda(") != std::string::npos || types.find("$_") != std::string::npos ||
      types.find("__nv_") != std::string::npos)
    return std::regex(R"(lambda|\$_|__nv_)");
  // They are spelt as void (*)(Policy*, Functor*, Results*...).
  std::string outer;
  int depth = 0;
  for (const char letter : types) {
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) outer += letter;
    depth -= letter == '>' ? 1 : 0;
  }
  std::smatch name;
  std::regex_search(outer, name, std::regex(R"(\*, [^*]*?(\w+)\*)"));
  return std::regex("\\b" + name.str(1) + "\\b");
}

// A wrapper is a template on the functor's type.
bool is_wrapper(const Call& call, const std::regex& functor) {
  const auto arguments = call.function.find('<');
  // The name of a lambda's own body starts with those of the functions around it.
  return arguments != std::string::npos && !call.function.starts_with("operator()") &&
         std::regex_search(call.function.begin() + static_cast<std::ptrdiff_t>(arguments), call.function.end(),
                           functor);
}

std::string line_of(const CallStack& stack, const std::map<std::string, Calls>& calls) {
  if (stack.frames.empty()) return {};
  const std::regex functor = functor_pattern(stack.types);
  bool has_come_to_the_launch = false;
  for (const Frame& frame : stack.frames) {
    for (const Call& call : calls.at(frame.file).at(frame.address)) {
      has_come_to_the_launch = has_come_to_the_launch || call.file.ends_with("teamtune/detail/site_call.hpp");
      if (!has_come_to_the_launch || is_in_a_library(call) || is_wrapper(call, functor)) continue;
      return call.line > 0 ? source_text(call.file, call.line) : "";
    }
  }
  return {};
}

}  // namespace

std::vector<std::string> source_lines(const std::vector<CallStack>& stacks) {
  std::map<std::string, Calls> calls;
  for (const CallStack& stack : stacks) {
    for (const Frame& frame : stack.frames) calls[frame.file][frame.address];
  }
  for (auto& [file, addresses] : calls) {
    if (!std::filesystem::path(file).filename().string().starts_with("libc.so")) read_calls(file, addresses);
  }
  std::vector<std::string> lines;
  lines.reserve(stacks.size());
  for (const CallStack& stack : stacks) lines.push_back(line_of(stack, calls));
  return lines;
}

}  // namespace teamtune
