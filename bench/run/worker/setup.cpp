#include "run/worker/setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/memory.hpp>

#include "launch/space.hpp"
#include "mpi/world.hpp"
#include "platform/host.hpp"
#include "platform/process/topology.hpp"
#include "platform/runtime.hpp"
#include "run/plan/catalog.hpp"
#include "run/plan/findings.hpp"
#include "run/plan/table_entries.hpp"
#include "runtime/measure/driver.hpp"
#include "runtime/measure/wrapped.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

class TrialInStep final : public WrappedTrial {
 public:
  using WrappedTrial::WrappedTrial;

  double run(std::int64_t launches) override {
    double seconds = 0;
    world().barrier();
    world().together([&] { seconds = inner_->run(launches); });
    return world().largest(seconds);
  }

  std::string check() override {
    const std::string fault = inner_->check();
    return world().first_text(fault.empty() ? fault : fmt::format("on rank {}: {}", world().rank(), fault));
  }
};

// Runs an experiment that knows nothing of MPI on all ranks at once. Each rank makes the same calls, and all get the
// slowest rank's time, and the first rank's fault or reason to skip.
class InStep final : public WrappedExperiment {
 public:
  using WrappedExperiment::WrappedExperiment;

  std::unique_ptr<Trial> prepare(const Settings& config) override {
    std::unique_ptr<Trial> trial;
    world().together([&] { trial = inner_.prepare(config); });
    return std::make_unique<TrialInStep>(std::move(trial));
  }
};

bool is_out_of_memory(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         std::string_view(error.what()).find("to allocate") != std::string_view::npos;
}

[[noreturn]] void throw_setup_failure(const std::exception& error, const std::string& problem) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) throw InputError(error.what());
  require_healthy_device();
  if (is_out_of_memory(error)) throw InputError(problem + " does not fit in memory");
  throw Skip(std::string(trim(error.what())));
}

bool is_ours(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) != nullptr || dynamic_cast<const RunError*>(&error) != nullptr ||
         dynamic_cast<const Skip*>(&error) != nullptr;
}

// Each form of a kernel reads only some of the workload's own options, so a large product of those says little. Listing
// a space holds it to the limit too.
double likely_configs(const Job& job) {
  constexpr double most_of_options = 100;
  const std::vector<Axis> offered = kind_of(job.workload->spec()).offered(backend());
  double of_options = 1;
  double of_others = 1;
  for (const Axis& axis : axes_here(job)) {
    const bool is_option = find_axis(offered, axis.name) == nullptr && find_axis(job.replaced, axis.name) == nullptr;
    (is_option ? of_options : of_others) *= static_cast<double>(axis.values.size());
  }
  return of_others * std::min(of_options, most_of_options);
}

}  // namespace

std::vector<Axis> axes_here(const Job& job) {
  return config_axes(*job.workload, kind_of(job.workload->spec()).offered(backend()), job.replaced);
}

void check_plan(const Plan& plan, int ranks_sharing_memory) {
  check_limits(plan, likely_configs);
  for (const Job& job : plan.jobs) {
    const auto& memory = job.workload->spec().memory;
    if (!memory || job.problems.empty()) continue;
    const Settings& largest = *std::ranges::max_element(job.problems, {}, memory);
    require_memory(job.workload->name() + ' ' + largest.text(), memory(largest) * ranks_sharing_memory);
  }
}

void with_experiment(const Request& request, const Job& job, const Settings& problem,
                     const std::function<void(Experiment&, Setup&)>& use) {
  const std::string& name = job.workload->name();
  const bool is_mpi = job.needs_world();
  bool set_up = false;
  const bool communicates = kind_of(job.workload->spec()).communicates();
  Setup setup = setup_for(request, job, problem, request.cold_cache ? last_level_cache_bytes(usable_cpus()) : 0);
  setup.extra_configs = table_configs(job, problem);
  setup.use = [&](Experiment& experiment, bool verifies) {
    require_unedited_input(setup);
    set_up = true;
    if (is_mpi) {
      // Meets the ranks whose set-up failed, below.
      world().together([] {});
      verifies = world().largest(verifies);
    }
    if (!verifies)
      throw InputError(fmt::format("workload {} must call {} before tune(), or a wrong config could win", name,
                                   communicates ? "expect() or verify()" : "verify()"));
    InStep in_step(experiment);
    use(is_mpi && !communicates ? in_step : experiment, setup);
  };
  try {
    job.workload->spec().run(setup);
    if (!set_up) throw InputError(fmt::format("workload {} never calls tune()", name));
  } catch (const std::exception& error) {
    if (set_up && is_ours(error)) throw;
    // Anything else that escapes a config is a crash, and the journal has that config in flight.
    if (set_up) std::terminate();
    const auto fail = [&] { throw_setup_failure(error, name + ' ' + problem.text()); };
    is_mpi ? world().together(fail) : fail();
  }
}

}  // namespace teamtune
