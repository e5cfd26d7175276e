#include "launch/site.hpp"

#include "launch/range/resolve.hpp"
#include "launch/range/space.hpp"
#include "launch/size_or_auto.hpp"

namespace teamtune::detail {

SitePolicy range_site(const Site& site, const Span& span, const KernelFor<RangeKernel>& kernel) {
  const auto tune = [&site, kernel](const Setup& setup, const KernelSpec& spec) {
    tune_range(setup, spec, [&](const Config& config) {
      return PolicyLaunch(kernel({options_in(config, site), TeamShape::no_scratch}));
    });
  };
  const auto shape_for = [span](const Choice& choice, const Settings& /*options*/) {
    const auto shape = if_legal(choice, [&] { return resolve_range(choice.config, span, backend()); });
    return shape ? SiteShape(*shape) : SiteShape();
  };
  const Settings own = settings_of(span.own);
  const auto departure = [own, span](const Settings& config) {
    return Departure{.reorders = departs_from(own, config),
                     .varies = !span.own.is_dynamic && config.text_or("schedule", "") == "dynamic"};
  };
  return {.kind = &range_kind(),
          .problem = site_problem({{"size", span.end - span.begin}}, span.tag),
          .own = own,
          .tune = tune,
          .shape_for = shape_for,
          .departure = departure,
          .idles_threads = [span](const SiteShape& shape) {
            return idles_threads(std::get<RangeShape>(shape), span, backend());
          }};
}

}  // namespace teamtune::detail
