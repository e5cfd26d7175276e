#include "launch/pasting.hpp"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <utility>

#include "support/escape.hpp"

namespace teamtune {

std::string comment_on_rest(Settings config, const std::vector<Axis>& set_already) {
  for (const Axis& axis : set_already) config.erase(axis.name);
  return cpp_comment(config);
}

Settings tag_fact(const char* mangled) {
  if (mangled == nullptr) return {};
  std::string name = boost::core::demangle(mangled);
  name.pop_back();
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  while (name.find(unnamed) != std::string::npos) name.erase(name.find(unnamed), unnamed.size());
  return {{"tag", name}};
}

Settings tagged(Settings sizes, const char* mangled) {
  sizes.update(tag_fact(mangled));
  return sizes;
}

std::string with_tag(const std::string& traits, const Settings& facts) {
  const std::string tag = facts.text_or("tag", "");
  return traits + (traits.empty() || tag.empty() ? "" : ", ") + tag;
}

}  // namespace teamtune
