#pragma once

#include <iosfwd>
#include <string>

#include "history/timeline.hpp"

namespace teamtune {

/// Where commits are on the web. With neither of these, the page links only within itself.
struct CommitAddress {
  /// With {commit} in it.
  std::string pattern{};
  /// Of a project on GitHub, GitLab or a host with the same paths.
  std::string project{};

  bool is_valid() const {
    return (pattern.starts_with("https://") || pattern.starts_with("http://")) &&
           pattern.find(mark) != std::string::npos;
  }
  static constexpr std::string_view mark = "{commit}";
};

void write_history_page(std::ostream& out, const Timeline& timeline, const CommitAddress& address);

}  // namespace teamtune
