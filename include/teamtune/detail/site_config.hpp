#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <teamtune/detail/shapes.hpp>
#include <teamtune/lookup.hpp>
#include <teamtune/settings.hpp>
#include <utility>

namespace teamtune {

/// What has been chosen for one launch, as far as its functor has to know.
class SiteConfig {
 public:
  SiteConfig() = default;
  SiteConfig(Settings options, int scratch_level) : options_(std::move(options)), scratch_level_(scratch_level) {}

  /// Each throws InputError for a name that no `option` has declared.
  std::int64_t size(std::string_view option) const { return static_cast<std::int64_t>(number(option)); }
  double number(std::string_view option) const { return options_.at(option).number(); }
  std::string text(std::string_view option) const { return options_.at(option).text(); }

  /// The level at which the policy has scratch; -1 when it has none.
  int scratch_level() const { return scratch_level_; }

  const Settings& options() const { return options_; }

 private:
  Settings options_;
  int scratch_level_ = TeamShape::no_scratch;
};

}  // namespace teamtune
