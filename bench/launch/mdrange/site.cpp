#include "launch/site.hpp"

#include "launch/mdrange/resolve.hpp"

namespace teamtune::detail {

SitePolicy mdrange_site(const Site& site, const KernelFor<MDRangeKernel>& kernel) {
  const auto tune = [&site, kernel](int rank, const Setup& setup, const KernelSpec& spec) {
    tune_mdrange(setup, spec, rank, [&](const Config& config) {
      return PolicyLaunch(kernel({options_in(config, site), TeamShape::no_scratch}));
    });
  };
  const auto shape_for = [kernel](const Choice& choice, const Settings& options) {
    const auto tile = legal_tile(choice, kernel({options, TeamShape::no_scratch})->box());
    return tile ? SiteShape(*tile) : SiteShape();
  };
  const Box box = kernel({site.default_options(), TeamShape::no_scratch})->box();
  Settings extents;
  Settings own;
  for (int i = 0; i < box.rank; ++i) {
    extents.set("extent_" + std::to_string(i), box.extent(i));
    own.set(tile_axis(i), box.own_tile == box.automatic_tile ? Value("auto") : Value(box.own_tile.at(i)));
  }
  return {.kind = &mdrange_kind(box.rank),
          .problem = site_problem(extents, box.tag),
          .own = own,
          .tune = std::bind_front(tune, box.rank),
          .shape_for = shape_for,
          .departure = [own](const Settings& config) { return Departure{.reorders = departs_from(own, config)}; },
          .idles_threads =
              [box](const SiteShape& shape) { return idles_threads(std::get<PerDimension>(shape), box, backend()); }};
}

}  // namespace teamtune::detail
