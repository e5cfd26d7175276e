#include <algorithm>
#include <array>
#include <teamtune/errors.hpp>
#include <teamtune/records.hpp>

namespace teamtune {
namespace {

constexpr std::array<std::string_view, 5> status_words{"ok", "skipped", "wrong", "crashed", "timeout"};

}  // namespace

std::string_view to_string(Status status) { return status_words.at(static_cast<std::size_t>(status)); }

Status parse_status(std::string_view word) {
  const auto* found = std::ranges::find(status_words, word);
  if (found == status_words.end()) throw InputError("unknown status '" + std::string(word) + "'");
  return static_cast<Status>(found - status_words.begin());
}

}  // namespace teamtune
