#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <teamtune/axis.hpp>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

class Experiment;
class Workload;

namespace detail {
class Kind;

/// What a workload's function has said of its problem so far.
struct Findings {
  Settings values;
  std::vector<std::string> files;
  std::string digest;
  Settings default_launch;
};

}  // namespace detail

/// Whether one process runs a problem, or all the ranks of a world together.
enum class Family { team, mpi };

/// What a workload's function is run with.
struct Setup {
  const Workload* workload = nullptr;
  Settings problem;
  /// The config axes that the user replaced.
  std::vector<Axis> replaced;
  std::uint64_t seed = 0;
  bool cold_cache = false;
  /// Called from `tune`, while the problem's data is alive, and told whether this process checks any output.
  std::function<void(Experiment&, bool)> use;
  /// Configs that belong to the space whatever the axes say.
  std::vector<Settings> extra_configs{};
  std::shared_ptr<detail::Findings> findings = std::make_shared<detail::Findings>();
  /// Asked before the factory is called to build the space. False for a config that is known to crash it.
  std::function<bool(const Settings&)> may_build = [](const Settings&) { return true; };
  /// What a cold cache has to flush on a CPU.
  std::size_t host_cache_bytes = 0;
};

struct WorkloadSpec {
  std::string name;
  Family family = Family::team;
  std::function<void(const Setup&)> run;
  bool optimized = true;
  std::string description{};
  std::vector<Axis> problem_axes{};
  std::vector<Axis> config_axes{};
  std::vector<Settings> shapes{};
  std::vector<Settings> quick_shapes{};
  std::function<double(const Settings&)> memory{};
  std::function<void(Settings&)> derive{};
  int min_ranks = 1;
  std::string collective{};
  bool overlaps = false;
  /// Null stands for a team kernel or an exchange, by the family.
  const detail::Kind* kind = nullptr;
  bool is_ceiling = false;
  Settings default_launch{};
};

/// A named thing to tune, and its axes. Made by TEAMTUNE_WORKLOAD.
class Workload {
 public:
  explicit Workload(WorkloadSpec spec) : spec_(std::move(spec)) {}

  Workload& describe(std::string description);
  /// Makes this workload's bandwidth the one that others in its folder are given as a share of.
  Workload& ceiling();

  /// A problem axis of whole numbers from 1 up.
  Workload& sizes(std::string name, std::vector<Value> values);
  /// The same from 0 up.
  Workload& counts(std::string name, std::vector<Value> values);
  /// Like `sizes`, but absent from the problem unless --axis or `derive` gives it a value.
  Workload& optional_sizes(std::string name);
  /// A problem axis with fixed values, all run by default.
  Workload& choices(std::string name, std::vector<Value> values);
  /// A problem axis with fixed values, of which only the first runs unless --axis asks for others.
  Workload& choice(std::string name, std::vector<Value> values);
  /// A problem axis of free text, such as file names.
  Workload& texts(std::string name, std::vector<Value> values);
  /// Problem axes whose default values go together, instead of each with each.
  Workload& shapes(std::vector<Settings> shapes);
  /// Small problems for --quick, given like `shapes`.
  Workload& quick(std::vector<Settings> shapes);
  /// The bytes a problem needs, so that one too large is refused before anything runs.
  Workload& memory(std::function<double(const Settings&)> bytes);
  /// Completes a problem with values that follow from the others, or refuses it by throwing InputError.
  /// Skip refuses it too, unless it comes from a range of sizes, where it is only left out.
  Workload& derive(std::function<void(Settings&)> complete);

  /// A config axis of the workload's own. The first value is the default. Words that a second call leaves out are tried
  /// only when --axis asks for them.
  Workload& option(std::string name, std::vector<Value> values);
  /// Tries these scratch settings. The first is the default.
  Workload& scratch(std::vector<Value> levels = {"none", "level0", "level1"});
  /// Tries these multiples of the least UniqueToken pool that never runs dry. The first is the default.
  Workload& tokens(std::vector<Value> factors = {1.0, 1.1, 1.2, 1.5, 2.0});

  /// Tries launch bounds on a GPU, for a team kernel whose factory calls `with_launch_bounds`.
  Workload& launch_bounds();

  /// What the application runs today, where that is not each axis's first value. Speed-ups are over this.
  Workload& default_launch(const Settings& config);
  /// For a kernel or a call that needs MPI: all ranks run each problem together, and it gains the axis `ranks`.
  Workload& uses_mpi();

  /// For an MPI workload: refuses a smaller world.
  Workload& needs_ranks(int ranks);
  /// For an MPI workload: tries the library's algorithms for the collective of this name, such as "allreduce".
  Workload& algorithms(std::string collective);
  /// For an MPI workload: runs a calibrated kernel during the exchange, and adds the axes `compute` and `test_calls`.
  Workload& overlap();
  /// For an MPI workload: adds team size, vector length and scratch, for the kernel given to `Exchange::during`.
  Workload& team_policy();

  const WorkloadSpec& spec() const { return spec_; }
  const std::string& name() const { return spec_.name; }
  Settings default_config() const;

 private:
  WorkloadSpec spec_;
};

/// The largest size for a kernel that counts in int, leaving room to round up to a whole tile.
inline constexpr int max_int_size = 1 << 30;

/// For `derive`: refuses a problem in which one of `axes` is over max_int_size.
void require_int_sizes(const Settings& problem, const std::vector<std::string>& axes);

/// Every workload linked into the program.
std::deque<Workload>& workloads();

namespace detail {
Workload& add_workload(std::string name, const Kind& kind, std::function<void(const Setup&)> run, bool optimized);
}

/// The type of problem that `function` takes decides the workload's kind.
template <class SomeProblem>
Workload& register_workload(std::string name, void (*function)(SomeProblem&), bool optimized) {
  const auto run = [function](const Setup& setup) {
    SomeProblem problem(setup);
    function(problem);
  };
  return detail::add_workload(std::move(name), SomeProblem::kind(), run, optimized);
}

}  // namespace teamtune

#ifdef __OPTIMIZE__
#define TEAMTUNE_OPTIMIZED true
#else
#define TEAMTUNE_OPTIMIZED false
#endif

// When clang compiles for a GPU, it takes the lambdas of two blocks of one namespace for the same ones, unless each
// belongs to an inline variable. One workload would then run another's `derive`.
#if defined(__clang__) && (defined(__HIP__) || defined(__CUDA__) || defined(SYCL_LANGUAGE_VERSION))
#define TEAMTUNE_REGISTRATION static inline
#else
#define TEAMTUNE_REGISTRATION static
#endif

/// Registers `function` under its own name. Axes follow as in `TEAMTUNE_WORKLOAD(f).sizes("rows", {64, 4096});`.
// A plain reference would draw a false -Wdangling-reference from g++ 13 and later.
#define TEAMTUNE_WORKLOAD(function)                                                                 \
  [[maybe_unused]] TEAMTUNE_REGISTRATION const ::std::reference_wrapper<const ::teamtune::Workload> \
      teamtune_workload_##function = ::teamtune::register_workload(#function, function, TEAMTUNE_OPTIMIZED)
