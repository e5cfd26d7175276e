#pragma once

#include <string>
#include <type_traits>

namespace teamtune::detail {

/// Where a site that is written by hand stands.
struct SourceLine {
  const char* file = nullptr;
  int line = 0;
};

/// Takes whatever a `const std::string&` does, and notes where the call is. It lives only as long as the call.
class SiteLabel {
 public:
  SiteLabel(const std::string& label, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : text(label), source{file, line} {}
  template <class Text = const char*, std::enable_if_t<std::is_convertible_v<const Text&, std::string>, int> = 0>
  SiteLabel(const Text& label = "", const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : own_(label), text(own_), source{file, line} {}
  SiteLabel(const SiteLabel&) = delete;
  SiteLabel& operator=(const SiteLabel&) = delete;
  ~SiteLabel() = default;

 private:
  std::string own_;

 public:
  const std::string& text;
  SourceLine source;
};

}  // namespace teamtune::detail
