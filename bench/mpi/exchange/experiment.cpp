#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <teamtune/detail/requests.hpp>

#include "launch/exchange/pace.hpp"
#include "launch/exchange/variant.hpp"
#include "launch/team/resolve.hpp"
#include "launch/team/space.hpp"
#include "measure/statistics.hpp"
#include "mpi/exchange/algorithm.hpp"
#include "mpi/exchange/trial.hpp"
#include "mpi/world.hpp"
#include "platform/guard.hpp"
#include "platform/host.hpp"
#include "platform/process/topology.hpp"
#include "platform/raw_memory.hpp"
#include "platform/runtime.hpp"

namespace teamtune::detail {
namespace {

// The kernel's steps in `slices` launches, with a chance for MPI to make progress between them.
Overlap busy_overlap(void (*keep_busy)(std::int64_t), std::int64_t steps, std::int64_t slices) {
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

// By the first message of the first collective, which is one rank's part.
CallShape shape_of_call(const ExchangeParts& parts) {
  CallShape shape{.ranks = world().size(), .count = 0, .bytes = 0};
  any_operation(parts.steps, [&](const Operation& operation) {
    if (!operation.is_collective || operation.messages.empty()) return false;
    shape.count = operation.messages.front().count;
    shape.bytes = static_cast<std::int64_t>(operation.messages.front().values.bytes);
    return true;
  });
  return shape;
}

// A parameter counts only where the algorithm has it, and it changes what the library would do.
void read_algorithm(const CollectiveName& collective, const Settings& values, const Config& config,
                    const CallShape& shape) {
  Settings read{{"algorithm", config.text("algorithm")}};
  const auto read_if = [&](const char* axis, const std::string& variable, std::int64_t limit) {
    const int value = parameter_value(values, axis, variable);
    if (value != parameter_value({}, axis, variable) && value < limit) read.set(axis, config.number(axis));
  };
  if (const Algorithm* algorithm = find_algorithm(collective, config.text("algorithm"))) {
    read_if("radix", algorithm->radix_variable, shape.ranks + 1);
    read_if("segment_bytes", algorithm->segment_variable, shape.bytes);
  }
  require_fit(collective, read, shape);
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
    SpaceRules rules{.own_axes = policy_axes(), .offered = offered_policy_axes(backend()), .examine = examine};
    return build_space(collective().empty() ? setup_ : offer_algorithms(rules), rules);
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
      overlap =
          busy_overlap(spec_.keep_busy, busy_steps_, 1 + static_cast<std::int64_t>(values.number_or("test_calls", 0)));
    }
    return exchange_trial(setup_, spec_, values, exchange, overlap, flush_);
  }

  Work work() const override { return spec_.work; }

 private:
  const std::string& collective() const { return setup_.workload->spec().collective; }

  // Unless the user says otherwise, these are the algorithms of the blocking call, which rules can apply.
  Setup offer_algorithms(SpaceRules& rules) const {
    Setup setup = setup_;
    const auto given = std::ranges::find(setup.replaced, "algorithm", &Axis::name);
    const bool wants_all = given != setup.replaced.end() && std::ranges::count(given->values, Value("all")) > 0;
    if (given != setup.replaced.end() && !wants_all) return setup;
    if (wants_all) setup.replaced.erase(given);

    Axis& offered = rules.offered.emplace_back(algorithm_axes().front());
    for (const bool is_blocking : {true, false}) {
      const CollectiveName name{.name = collective(), .is_blocking = is_blocking};
      for (const Algorithm& algorithm : algorithms_of(name)) {
        if (std::ranges::count(offered.values, Value(algorithm.name)) == 0) offered.values.emplace_back(algorithm.name);
      }
    }
    rules.is_worth_listing = [wants_all, name = collective()](const Settings& values) {
      const bool is_blocking = variant_of(values).is_blocking();
      const std::string algorithm = values.text_or("algorithm", "auto");
      const Algorithm* known = find_algorithm({name, is_blocking}, algorithm);
      return algorithm == "auto" || ((is_blocking || wants_all) && known != nullptr && !known->is_faulty);
    };
    return setup;
  }

  // Reads from `config` each of teamtune's own axes that makes a difference to it.
  Exchange build(const Settings& values, const Config& config) const {
    const Variant variant = variant_of({{"variant", config.text("variant")}});
    Exchange exchange = skip_on_exception([&] { return spec_.factory(config); });
    if (const Obstacle obstacle = obstacle_to(variant, exchange.parts().steps); obstacle != Obstacle::none)
      throw Skip(to_text(obstacle));
    if (variant.strict && std::string_view(strict_hint).size() >= MPI_MAX_INFO_KEY)
      throw Skip("the strict ordering hint has a longer name than this library takes");
    if (values.text_or("algorithm", "auto") != "auto")
      read_algorithm({collective(), variant.is_blocking()}, values, config, shape_of_call(exchange.parts()));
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
    const auto alone = exchange_trial(setup_, spec_, blocking, exchange, {}, flush_);
    std::vector<double> exchanges(15);
    std::ranges::generate(exchanges, [&] { return alone->run(1); });

    constexpr std::int64_t probe_steps = 100'000;
    std::vector<double> probes(5);
    std::ranges::generate(probes, [&] {
      return Pace{.ranks = world()}.time(1, [&] {
        spec_.keep_busy(probe_steps);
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
  setup.use(experiment, !spec.checks.empty() || spec.synchronizes);
}

}  // namespace teamtune::detail
