#include "runtime/site_mode.hpp"

#include "platform/host.hpp"
#include "runtime/measure/site_plan.hpp"

namespace teamtune {

detail::SiteMode asked_site_mode() {
  using detail::SiteMode;
  static const SiteMode mode = [] {
    const bool has_table = !environment("TEAMTUNE_TABLE").empty();
    if (!environment(site_variable).empty()) return has_table ? SiteMode::checking : SiteMode::tuning;
    return has_table ? SiteMode::table : SiteMode::plain;
  }();
  return mode;
}

}  // namespace teamtune
