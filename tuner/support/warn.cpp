#include "support/warn.hpp"

#include <cstdio>
#include <mutex>
#include <set>

#include "support/escape.hpp"

namespace teamtune {

void warn_once(const std::string& text) {
  static std::mutex mutex;
  // Never destroyed, since there may be something to say at exit.
  static auto& said = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  if (said.size() < most_warnings && said.insert(text).second)
    std::fprintf(stderr, "teamtune: warning: %s\n", printable(text).c_str());
}

}  // namespace teamtune
