#include "launch/policy_kind.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "launch/kernel_experiment.hpp"
#include "launch/space.hpp"
#include "launch/walk.hpp"
#include "platform/guard.hpp"

namespace teamtune {
namespace {

// The config's value for each of the site's options.
Settings options_in(const Config& config, const detail::Site& site) {
  Settings options;
  for (const Axis& axis : site.options) {
    for (const Value& value : axis.values) {
      if (value.text() == config.text(axis.name)) options.set(axis.name, value);
    }
  }
  return options;
}

// A step may do anything on the host.
bool has_steps(const Launch& launch) { return launch.parts().before || launch.parts().after; }

bool only_queues(const Launch& launch) {
  return !has_steps(launch) &&
         !std::visit([](const auto& policy) { return policy.forms.may_wait; }, launch.parts().policy);
}

}  // namespace

const PolicyKind& kind_of(const Launch& launch) {
  const detail::OwnPolicy& policy = launch.parts().policy;
  const auto* box = std::get_if<detail::Box>(&policy);
  if (box != nullptr) return static_cast<const PolicyKind&>(detail::mdrange_kind(box->rank));
  return static_cast<const PolicyKind&>(std::holds_alternative<detail::Span>(policy) ? detail::range_kind()
                                                                                     : detail::team_kind());
}

bool departs_from(const Settings& own, const Settings& config) {
  return std::ranges::any_of(own,
                             [&](const auto& axis) { return config.text_or(axis.first, "") != axis.second.text(); });
}

detail::Shape shape_from(const Choice& choice, const Launch& launch, bool is_as_tuned) {
  const PolicyKind& kind = kind_of(launch);
  const Backend& here = backend();
  const detail::Shape shape = kind.resolve(choice.config, launch, {}, here).shape;
  // Where it was tuned, the times have shown that fewer threads are faster.
  const bool has_its_threads = choice.threads == 0 || choice.threads == here.concurrency;
  if ((is_as_tuned && has_its_threads) || std::holds_alternative<detail::Hinted>(shape)) return shape;
  if (const auto* walk = std::get_if<detail::Walk>(&shape)) return fitted(*walk, walked_by(launch), here);
  if (!kind.idles_threads(shape, launch, here)) return shape;
  throw Skip(fmt::format("its entry for {} on {} thread(s) would leave some of these {} idle", choice.problem.text(),
                         choice.threads, here.concurrency));
}

BoundLaunch::BoundLaunch(const LaunchFactory& factory, const Settings& config, std::string label)
    : config_(config, std::nullopt),
      launch_(factory(config_)),
      resolved_(kind_of(launch_).resolve(config, launch_, config_.use(), backend())),
      label_(std::move(label)) {
  if (config_.use().pools.empty()) return;
  config_ = Config(config, resolved_.residency);
  launch_ = factory(config_);
}

void BoundLaunch::operator()() const {
  const detail::LaunchParts& parts = launch_.parts();
  if (parts.before) parts.before();
  parts.kernel->launch(label_, resolved_.shape);
  if (parts.after) parts.after();
}

void detail::tune_launch(const Setup& setup, const KernelSpec& spec, const LaunchFactory& factory) {
  const auto& kind = static_cast<const PolicyKind&>(*setup.workload->spec().kind);
  const LaunchFactory build = guarded(factory);
  // A program pays for a wait too, which only the host's clock sees. Where the default waits, a rival on the device's
  // clock would seem to gain what its own launch costs.
  bool default_only_queues = false;
  if (!backend().is_host() && setup.workload->spec().family != Family::mpi)
    with_default_config(setup, [&](const Config& config) { default_only_queues = only_queues(build(config)); });
  const auto bind = [&](const Settings& config, const std::string& label) {
    const BoundLaunch launch(build, config, label);
    return Bound{.launch = launch,
                 .only_queues = default_only_queues && only_queues(launch.launch()),
                 .runs_host_code = has_steps(launch.launch())};
  };
  tune_kernel(setup, spec, [&] { return kind.space(setup, build, backend()); }, bind);
}

detail::SitePolicy site_policy(const detail::Site& site) {
  const Launch own = site.launch_for(site.default_config());
  const PolicyKind& kind = kind_of(own);
  const auto tune = [&site](const Setup& setup, const detail::KernelSpec& spec) {
    detail::tune_launch(setup, spec, [&](const Config& config) {
      return site.launch_for({options_in(config, site), config.scratch_level()});
    });
  };
  std::function<void(int)> launch_backwards;
  if (std::visit([](const auto& policy) { return policy.forms.has_walk; }, own.parts().policy)) {
    launch_backwards = [&site, own](int parts) {
      for (int part = parts - 1; part >= 0; --part)
        own.parts().kernel->launch(site.label,
                                   detail::Walk{.is_left = walked_by(own).is_left, .part = part, .parts = parts});
    };
  }
  return {.kind = &kind,
          .problem = kind.problem_of(own),
          .own = kind.own_config(own),
          .declare = [&kind, own](Workload& workload) { kind.declare_own(own, workload); },
          .tune = tune,
          .departure = [&kind, own](const Settings& config) { return kind.departure(config, own, backend()); },
          .launch_backwards = launch_backwards};
}

}  // namespace teamtune
