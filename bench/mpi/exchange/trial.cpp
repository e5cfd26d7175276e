#include "mpi/exchange/trial.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <teamtune/detail/requests.hpp>

#include "journal/roles.hpp"
#include "launch/exchange/pace.hpp"
#include "launch/exchange/variant.hpp"
#include "measure/statistics.hpp"
#include "mpi/exchange/algorithm.hpp"
#include "mpi/world.hpp"
#include "platform/runtime.hpp"

namespace teamtune {
namespace {

constexpr int fact_samples = 7;

using Info = detail::Owned<MPI_Info, MPI_Info_free>;

Communicator communicator_for(MPI_Comm original, const Variant& variant, const Overrides& algorithm) {
  const Info hints(from_mpi<MPI_Info>(MPI_Info_create));
  if (variant.strict) check_mpi(MPI_Info_set(hints.get(), strict_hint, "true"));
  const Overriding chosen(algorithm);
  return detail::duplicate(original, hints.get());
}

bool has_strict_hint(MPI_Comm comm) {
  const Info hints(from_mpi<MPI_Info>(MPI_Comm_get_info, comm));
  std::array<char, 8> value{};
  return from_mpi<int>(MPI_Info_get, hints.get(), strict_hint, value.size() - 1, value.data()) != 0 &&
         std::string_view(value.data()) == "true";
}

Pace pace_of(const detail::ExchangeParts& parts, const std::function<void()>& flush) {
  // Packing rewrites the buffers by itself.
  Pace pace =
      Pace::of(world(), detail::messages_of(parts.before ? detail::Steps() : parts.steps), parts.one_way || flush);
  if (parts.before) pace.has_new_data = true;
  if (flush) pace.prepare = flush;
  return pace;
}

// The `late` rank enters after a pause, in which no other may say that it has left.
bool holds_ranks_back(int late, const std::function<void()>& run) {
  MPI_Comm comm = world().comm();
  if (world().rank() != late) {
    run();
    check_mpi(MPI_Send(nullptr, 0, MPI_BYTE, late, 0, comm));
    return true;
  }
  constexpr double pause_seconds = 2e-4;
  int has_left = 0;
  for (const double end = seconds_now() + pause_seconds; has_left == 0 && seconds_now() < end;)
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, 0, comm, &has_left, MPI_STATUS_IGNORE));
  run();
  for (int other = 1; other < world().size(); ++other)
    check_mpi(MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE));
  return has_left == 0;
}

// The typical value of each of several quantities that `sample` measures side by side.
template <class Sample>
auto typical_of(const Sample& sample) {
  using Values = decltype(sample());
  std::array<std::vector<double>, std::tuple_size_v<Values>> samples;
  for (int round = 0; round < fact_samples; ++round) {
    const Values values = sample();
    for (std::size_t k = 0; k < values.size(); ++k) samples.at(k).push_back(values.at(k));
  }
  Values result;
  std::ranges::transform(samples, result.begin(), [](const std::vector<double>& seconds) { return typical(seconds); });
  return result;
}

class MpiTrial final : public Trial {
 public:
  MpiTrial(const Setup& setup, const detail::MpiSpec& spec, const Settings& config, detail::ExchangeParts parts,
           Overlap overlap, const std::function<void()>& flush)
      : spec_(spec),
        parts_(std::move(parts)),
        variant_(variant_of(config)),
        algorithm_(overrides_for({setup.workload->spec().collective, variant_.is_blocking()}, config)),
        comm_(communicator_for(parts_.comm, variant_, algorithm_)),
        steps_(parts_.steps, variant_, comm_.get(), partitions_in(config)),
        overlap_(std::move(overlap)),
        pace_(pace_of(parts_, flush)),
        can_batch_(!flush),
        counts_as_(world().largest(parts_.counts_as)),
        user_repeats_(setup.problem.number_or("repeats", 0)) {
    if (variant_.is_blocking() && !parts_.before && !parts_.after &&
        std::ranges::none_of(detail::messages_of(parts_.steps),
                             [](const Message& message) { return message.staged != nullptr; })) {
      for (const auto& step : parts_.steps)
        std::ranges::transform(step, std::back_inserter(plain_calls_), &Operation::blocking);
    }
    const Overriding chosen(algorithm_);
    require_heeded(config, [this] { return try_collectives(); });
    steps_.initialize();
  }

  /// `check` poisons for itself.
  void poison() override {}
  bool can_batch() const override { return can_batch_; }
  std::int64_t largest_batch() const override {
    return pace_.isolated ? std::llround(most_isolated_repeats * counts_as_) : Trial::largest_batch();
  }

  double run(std::int64_t launches) override {
    const Overriding chosen(algorithm_);
    const auto exchanges = static_cast<std::int64_t>(std::ceil(static_cast<double>(launches) / counts_as_));
    last_seconds_ = time_exchange(exchanges, overlap_);
    if (user_repeats_ == 0 || !variant_.keeps_requests()) return last_seconds_;
    const double first = time_with_new_requests(exchanges);
    return (first + ((user_repeats_ - 1) * last_seconds_)) / user_repeats_;
  }

  std::string check() override {
    return first_fault_in_rounds(world(), [&](int /*restart*/) { return check_round(); });
  }

  Settings facts() override {
    const Overriding chosen(algorithm_);
    Settings facts = pace_.facts();
    if (variant_.strict) facts.set("strict_hint", has_strict_hint(comm_.get()) ? "kept" : "dropped");
    constexpr double sample_seconds = 2e-4;
    const auto repeats = static_cast<std::int64_t>(
        std::clamp(sample_seconds / (last_seconds_ * counts_as_), 1.0, can_batch_ ? 200.0 : 1.0));
    if (!variant_.is_blocking()) add_stage_facts(facts, repeats);
    if (overlap_) add_overlap_facts(facts, repeats);
    return facts;
  }

 private:
  // Returns the first of MPI's codes that is not success. A persistent call chooses as a nonblocking one does.
  int try_collectives() const {
    int code = MPI_SUCCESS;
    detail::any_operation(parts_.steps, [&](const Operation& operation) {
      if (!operation.is_collective) return false;
      MPI_Request request = MPI_REQUEST_NULL;
      code = variant_.is_blocking() ? operation.blocking(comm_.get())
                                    : operation.requests.front().nonblocking(comm_.get(), &request);
      if (code == MPI_SUCCESS) code = MPI_Wait(&request, MPI_STATUS_IGNORE);
      return code != MPI_SUCCESS;
    });
    return code;
  }

  std::string check_round() {
    // Never the same twice in a process, so that data left from an earlier round cannot pass.
    static int round = 0;
    ++round;
    for (const auto& poison : spec_.poisons) poison(round);
    for (const auto& source : spec_.sources) source(round);
    fence();
    world().barrier();
    const Overriding chosen(algorithm_);
    const auto run = [&] { run_once(overlap_); };
    if (!spec_.synchronizes) {
      run();
    } else if (!holds_ranks_back(round % world().size(), run)) {
      return "another rank left before this one had entered";
    }
    for (const auto& check : spec_.checks) {
      if (std::string fault = check(round); !fault.empty()) return fault;
    }
    return {};
  }

  // Packs, runs every step with `overlap` in the first, and unpacks.
  void run_once(const Overlap& overlap) {
    if (parts_.before) {
      parts_.before();
      fence();
    }
    steps_.start();
    if (overlap && !parts_.steps.empty()) overlap([&] { steps_.poke(); });
    steps_.finish();
    if (parts_.after) parts_.after();
    if (parts_.after || overlap) fence();
  }

  double time_exchange(std::int64_t repeats, const Overlap& overlap) {
    if (overlap || plain_calls_.empty()) return pace_.time(repeats, [&] { run_once(overlap); }) / counts_as_;
    // With as little as can be between two MPI calls.
    const auto run_plain = [calls = std::span(plain_calls_), comm = comm_.get()] {
      for (const auto& call : calls) check_mpi(call(comm));
    };
    return pace_.time(repeats, run_plain) / counts_as_;
  }

  // The whole life of a request, so that whatever the library puts off until the first start is counted too.
  double time_with_new_requests(std::int64_t repeats) {
    const auto life = [&] {
      steps_.free();
      steps_.initialize();
      run_once(overlap_);
    };
    return pace_.time(repeats, life) / counts_as_;
  }

  void add_stage_facts(Settings& facts, std::int64_t repeats) {
    const auto [initialize, start, completion, free] = typical_of([&] {
      std::array<double, 4> sums{};
      auto& [initializing, starting, completing, freeing] = sums;
      for (std::int64_t i = 0; i < repeats; ++i) {
        if (i == 0 || pace_.isolated) pace_.line_up();
        Stopwatch watch;
        for (detail::Requests& step : steps_) {
          step.start();
          starting += watch.lap();
          step.complete();
          completing += watch.lap();
        }
      }
      for (std::int64_t i = 0; i < repeats && variant_.keeps_requests(); ++i) {
        Stopwatch watch;
        steps_.free();
        freeing += watch.lap();
        steps_.initialize();
        initializing += watch.lap();
        for (detail::Requests& step : steps_) {
          step.start();
          step.complete();
        }
      }
      world().maximum(sums.data(), sums.size());
      for (double& sum : sums) sum /= static_cast<double>(repeats) * counts_as_;
      return sums;
    });
    facts.update({{"start_seconds", start}, {"completion_seconds", completion}});
    if (!variant_.keeps_requests()) return;

    const auto [steady, first] =
        typical_of([&] { return std::array{time_exchange(repeats, overlap_), time_with_new_requests(repeats)}; });
    facts.update({{"init_seconds", initialize},
                  {"free_seconds", free},
                  {setup_fact, std::max(first - steady, initialize + free)}});
  }

  void add_overlap_facts(Settings& facts, std::int64_t repeats) {
    const auto compute_alone = [&] {
      overlap_([] {});
      fence();
    };
    const auto [communication, compute, both] = typical_of([&] {
      return std::array{time_exchange(repeats, {}), pace_.time(repeats, compute_alone) / counts_as_,
                        time_exchange(repeats, overlap_)};
    });
    facts.update({{"communication_seconds", communication},
                  {"compute_seconds", compute},
                  {"overlapped_seconds", both},
                  {"hidden_share", hidden_share(communication, compute, both)}});
  }

  const detail::MpiSpec& spec_;
  detail::ExchangeParts parts_;
  const Variant& variant_;
  Overrides algorithm_;
  Communicator comm_;
  detail::StepRequests steps_;
  /// All that there is to a blocking exchange with no packing or staging; empty for any other.
  std::vector<std::function<int(MPI_Comm)>> plain_calls_;
  Overlap overlap_;
  Pace pace_;
  bool can_batch_;
  double counts_as_;
  /// How often the user's program repeats the exchange; zero for so often that set-up does not count.
  double user_repeats_;
  double last_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Trial> exchange_trial(const Setup& setup, const detail::MpiSpec& spec, const Settings& config,
                                      const Exchange& exchange, Overlap overlap, const std::function<void()>& flush) {
  return std::make_unique<MpiTrial>(setup, spec, config, exchange.parts(), std::move(overlap), flush);
}

}  // namespace teamtune
