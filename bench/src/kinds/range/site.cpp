#include "kinds/site.hpp"

namespace teamtune::detail {

SitePolicy range_site(const Site& site, const Span& span, const KernelFor<RangeKernel>& kernel) {
  const auto tune = [&site, kernel](const Setup& setup, const KernelSpec& spec) {
    tune_range(setup, spec, [&](const Config& config) {
      return PolicyLaunch(kernel({options_in(config, site), TeamShape::no_scratch}));
    });
  };
  const auto shape_for = [span](const Choice& choice, const Settings& /*options*/) {
    const auto shape = range_shape_for(choice, span);
    return shape ? SiteShape(*shape) : SiteShape();
  };
  return {.kind = &range_kind(),
          .problem = site_problem({{"size", span.end - span.begin}}, span.tag),
          .tune = tune,
          .shape_for = shape_for};
}

}  // namespace teamtune::detail
