#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <teamtune/detail/mpi_spec.hpp>
#include <teamtune/statistics.hpp>

#include "kinds/exchange/trial.hpp"
#include "kinds/guard.hpp"
#include "kinds/team/resolve.hpp"
#include "kinds/team/space.hpp"
#include "platform/host.hpp"
#include "platform/topology.hpp"

namespace teamtune::detail {
namespace {

// The kernel's steps in `slices` launches, with a chance for MPI to make progress between them.
Overlap busy_overlap(std::int64_t steps, std::int64_t slices) {
  return [=](const std::function<void()>& poke) {
    for (std::int64_t slice = 0; slice < slices; ++slice) {
      if (slice > 0) {
        fence();
        poke();
      }
      keep_busy((steps + slice) / slices);
    }
  };
}

class MpiExperiment final : public Experiment {
 public:
  MpiExperiment(const Setup& setup, const MpiSpec& spec) : setup_(setup), spec_(spec) {
    if (setup.cold_cache) flush_ = make_cache_flush(last_level_cache_bytes(usable_cpus()));
  }

  Space space() override {
    const auto examine = [&](const Settings& values, const Config& config) {
      const Exchange exchange = build(values, config);
      const auto& kernel = exchange.parts().during;
      return kernel ? examine_team(*setup_.workload, values, config, *kernel, backend()) : Examined();
    };
    return build_space(setup_,
                       {.own_axes = policy_axes(), .offered = offered_policy_axes(backend()), .examine = examine});
  }

  std::unique_ptr<Trial> prepare(const Settings& chosen) override {
    Settings values = default_config(setup_);
    values.update(chosen);
    Exchange exchange;
    Overlap overlap;
    world().together([&] {
      exchange = build(values, Config(values, std::nullopt));
      if (!exchange.parts().during) return;
      const LaunchFactory kernel = [&](const Config& config) { return spec_.factory(config).parts().during.value(); };
      overlap = [launch = BoundLaunch(kernel, values, "teamtune::" + setup_.workload->name())](const auto& /*poke*/) {
        launch();
      };
    });
    if (const double compute = setup_.problem.number_or("compute", 0);
        compute > 0 && setup_.workload->spec().overlaps) {
      if (busy_steps_ == 0) busy_steps_ = calibrate(compute);
      overlap = busy_overlap(busy_steps_, 1 + static_cast<std::int64_t>(values.number_or("test_calls", 0)));
    }
    return std::make_unique<MpiTrial>(setup_, spec_, values, exchange.parts(), overlap, flush_);
  }

  Work work() const override { return spec_.work; }

 private:
  // Reads from `config` each of teamtune's own axes that makes a difference to it.
  Exchange build(const Settings& values, const Config& config) const {
    const Settings named{{"variant", config.text("variant")}};
    const Variant& variant = variant_of(named);
    if (values.text_or("algorithm", "auto") != "auto") {
      const std::string name = config.text("algorithm");
      if (!algorithm_number(algorithm_variable(setup_.workload->spec().collective, variant.is_blocking()), name)) {
        throw Skip(fmt::format("{} is not an algorithm for {} calls", name,
                               variant.is_blocking() ? "blocking" : "nonblocking or persistent"));
      }
    }
    Exchange exchange = skip_on_exception([&] { return spec_.factory(config); });
    require_support(variant, exchange.parts());
    if (variant.calls == Variant::Calls::partitioned) config.size("partitions");
    if (setup_.workload->spec().overlaps && !variant.is_blocking()) config.size("test_calls");
    return exchange;
  }

  // The steps that take `multiple` times as long as the blocking exchange.
  std::int64_t calibrate(double multiple) {
    Settings blocking = default_config(setup_);
    blocking.set("variant", "blocking");
    Exchange exchange;
    world().together([&] { exchange = build(blocking, Config(blocking, std::nullopt)); });
    MpiTrial alone(setup_, spec_, blocking, exchange.parts(), {}, flush_);
    std::vector<double> exchanges(15);
    std::ranges::generate(exchanges, [&] { return alone.run(1); });

    constexpr std::int64_t probe_steps = 100'000;
    std::vector<double> probes(5);
    std::ranges::generate(probes, [] {
      return Pace().time(1, [] {
        keep_busy(probe_steps);
        fence();
      });
    });
    return std::max<std::int64_t>(1, std::llround(multiple * typical(exchanges) / typical(probes) * probe_steps));
  }

  const Setup& setup_;
  const MpiSpec& spec_;
  std::function<void()> flush_;
  std::int64_t busy_steps_ = 0;
};

}  // namespace

void tune_mpi(const Setup& setup, const MpiSpec& spec) {
  MpiExperiment experiment(setup, spec);
  setup.use(experiment, !spec.checks.empty());
}

}  // namespace teamtune::detail
