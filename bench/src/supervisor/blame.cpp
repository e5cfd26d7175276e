#include "supervisor/blame.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <sstream>
#include <teamtune/text.hpp>

namespace teamtune {

std::string last_error_text(const std::string& stderr_tail) {
  constexpr std::size_t max_lines = 3;
  constexpr std::size_t max_length = 300;
  std::deque<std::string> lines;
  std::istringstream in(stderr_tail);
  for (std::string raw; std::getline(in, raw);) {
    const std::string line(trim(raw).substr(0, max_length));
    const bool is_stack_frame = line.find("[0x") != std::string::npos || line.starts_with("Backtrace") ||
                                line.starts_with("Traceback functionality");
    // Google Benchmark 1.8 and later say this of gate's setting, once for every benchmark.
    const bool is_about_min_time = line.find("--benchmark_min_time should have a suffix") != std::string::npos;
    if (line.empty() || is_stack_frame || is_about_min_time || std::ranges::count(lines, line) > 0) continue;
    lines.push_back(line);
    if (lines.size() > max_lines) lines.pop_front();
  }
  return fmt::to_string(fmt::join(lines, " | "));
}

void blame(JournalWriter& journal, const InFlight& culprit, const Fault& fault) {
  if (!culprit.config) {
    journal.abandoned(culprit.id, fault.cause);
    return;
  }
  journal.measurement(culprit.id, {.config = *culprit.config, .status = fault.status, .reason = fault.cause});
  fmt::print(stderr, "{}: {} with {}: {}\n", to_string(fault.status), culprit.id.text(), culprit.config->text(),
             fault.cause);
}

}  // namespace teamtune
