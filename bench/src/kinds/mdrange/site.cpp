#include "kinds/site.hpp"

namespace teamtune::detail {

SitePolicy mdrange_site(const Site& site, const KernelFor<MDRangeKernel>& kernel) {
  const auto tune = [&site, kernel](int rank, const Setup& setup, const KernelSpec& spec) {
    tune_mdrange(setup, spec, rank, [&](const Config& config) {
      return PolicyLaunch(kernel({options_in(config, site), TeamShape::no_scratch}));
    });
  };
  const auto shape_for = [kernel](const Choice& choice, const Settings& options) {
    const auto tile = tile_for(choice, kernel({options, TeamShape::no_scratch})->box());
    return tile ? SiteShape(*tile) : SiteShape();
  };
  const Box box = kernel({site.default_options(), TeamShape::no_scratch})->box();
  Settings extents;
  for (int i = 0; i < box.rank; ++i) extents.set("extent_" + std::to_string(i), box.extent(i));
  return {.kind = &mdrange_kind(box.rank),
          .problem = site_problem(extents, box.tag),
          .tune = std::bind_front(tune, box.rank),
          .shape_for = shape_for};
}

}  // namespace teamtune::detail
