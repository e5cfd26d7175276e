#include "support/warn.hpp"

#include <cstdio>
#include <mutex>
#include <set>

#include "support/escape.hpp"
#include "support/launched.hpp"

namespace teamtune {
namespace {

bool is_among(Speakers speakers, const LaunchedAs& launched) {
  constexpr int few = 8;
  if (speakers == Speakers::first_nodes && launched.rank_on_node == 0)
    return launched.rank < few * std::max(1, launched.size_on_node);
  return launched.rank < (speakers == Speakers::first_ranks ? few : 1);
}

}  // namespace

void warn_once(const std::string& text, Speakers speakers) {
  const LaunchedAs launched = launched_as().value_or(LaunchedAs());
  if (!is_among(speakers, launched)) return;
  const std::string host =
      speakers == Speakers::first_nodes && launched.rank > 0 ? "on host " + std::string(HostName().view()) + ", " : "";
  static std::mutex mutex;
  // Never destroyed, since there may be something to say at exit.
  static auto& said = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  if (said.size() < most_warnings && said.insert(text).second)
    std::fprintf(stderr, "teamtune: warning: %s\n", printable(host + text).c_str());
}

}  // namespace teamtune
