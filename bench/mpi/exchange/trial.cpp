#include "mpi/exchange/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "measure/statistics.hpp"
#include "mpi/exchange/overlap.hpp"
#include "platform/runtime.hpp"

namespace teamtune {
namespace {

constexpr int fact_samples = 7;

std::vector<Message> outgoing_messages(const detail::ExchangeParts& parts) {
  std::vector<Message> messages;
  for (const auto& step : parts.steps) {
    for (const Operation& operation : step)
      std::ranges::copy_if(operation.messages, std::back_inserter(messages), &Message::is_outgoing);
  }
  return messages;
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

}  // namespace

MpiTrial::MpiTrial(const Setup& setup, const detail::MpiSpec& spec, const Settings& config,
                   const detail::ExchangeParts& parts, Overlap overlap, const std::function<void()>& flush)
    : spec_(spec),
      exchange_(parts, config, setup.workload->spec().collective),
      overlap_(std::move(overlap)),
      can_batch_(!flush),
      user_repeats_(setup.problem.number_or("repeats", 0)) {
  // Packing rewrites the buffers by itself.
  const auto messages = parts.before ? std::vector<Message>() : outgoing_messages(parts);
  double largest = 0;
  for (const Message& message : messages) largest = std::max(largest, static_cast<double>(message.bytes));
  rewrites_ = world().largest(largest) >= rewrite_from_bytes;
  counts_as_ = world().largest(parts.counts_as);
  const bool is_one_way = world().largest(parts.one_way);
  pace_.isolated = rewrites_ || is_one_way || flush;
  if (flush) {
    pace_.prepare = flush;
  } else if (rewrites_) {
    pace_.prepare = [messages] {
      for (const Message& message : messages) message.rewrite();
      fence();
    };
  }
  const Overrides::Scope chosen(exchange_.algorithm());
  exchange_.initialize();
}

double MpiTrial::time_exchange(std::int64_t repeats, const Overlap& overlap) {
  return pace_.time_batches(repeats, [&](std::int64_t batch) { exchange_.repeat(batch, overlap); }) / counts_as_;
}

// The whole life of a request, so that whatever the library puts off until the first start is counted too.
double MpiTrial::time_with_new_requests(std::int64_t repeats) {
  const auto life = [&] {
    exchange_.free();
    exchange_.initialize();
    exchange_.run(overlap_);
  };
  return pace_.time(repeats, life) / counts_as_;
}

double MpiTrial::run(std::int64_t launches) {
  const Overrides::Scope chosen(exchange_.algorithm());
  const auto exchanges = static_cast<std::int64_t>(std::ceil(static_cast<double>(launches) / counts_as_));
  last_seconds_ = time_exchange(exchanges, overlap_);
  if (user_repeats_ == 0 || !exchange_.variant().keeps_requests()) return last_seconds_;
  const double first = time_with_new_requests(exchanges);
  return (first + ((user_repeats_ - 1) * last_seconds_)) / user_repeats_;
}

std::string MpiTrial::check() {
  // Never the same twice in a process, so that data left from an earlier round cannot pass.
  static int round = 0;
  const Overrides::Scope chosen(exchange_.algorithm());
  std::string fault;
  for (int restart = 1; restart <= checked_rounds; ++restart) {
    ++round;
    for (const auto& poison : spec_.poisons) poison(round);
    for (const auto& source : spec_.sources) source(round);
    fence();
    world().barrier();
    const auto run = [&] { exchange_.run(overlap_); };
    if (!spec_.synchronizes) {
      run();
    } else if (!holds_ranks_back(round % world().size(), run)) {
      fault =
          fmt::format("on rank {}, restart {}: another rank left before this one had entered", world().rank(), restart);
    }
    for (auto next = spec_.checks.begin(); next != spec_.checks.end() && fault.empty(); ++next) {
      if (const std::string text = (*next)(round); !text.empty())
        fault = fmt::format("on rank {}, restart {}: {}", world().rank(), restart, text);
    }
  }
  return world().first_text(fault);
}

Settings MpiTrial::facts() {
  const Overrides::Scope chosen(exchange_.algorithm());
  Settings facts{{"pace", pace_.isolated ? "isolated" : "back_to_back"},
                 {"buffers", rewrites_ || exchange_.parts().before ? "rewritten" : "reused"}};
  if (exchange_.variant().strict) facts.set("strict_hint", exchange_.kept_strict_hint() ? "kept" : "dropped");
  constexpr double sample_seconds = 2e-4;
  const auto repeats = static_cast<std::int64_t>(
      std::clamp(sample_seconds / (last_seconds_ * counts_as_), 1.0, can_batch_ ? 200.0 : 1.0));
  if (!exchange_.variant().is_blocking()) add_stage_facts(facts, repeats);
  if (overlap_) add_overlap_facts(facts, repeats);
  return facts;
}

void MpiTrial::add_stage_facts(Settings& facts, std::int64_t repeats) {
  const auto [initialize, start, completion, free] = typical_of([&] {
    std::array<double, 4> sums{};
    auto& [initializing, starting, completing, freeing] = sums;
    for (std::int64_t i = 0; i < repeats; ++i) {
      if (i == 0 || pace_.isolated) pace_.line_up();
      const auto stages = exchange_.run_stages();
      starting += stages.start;
      completing += stages.completion;
    }
    for (std::int64_t i = 0; i < repeats && exchange_.variant().keeps_requests(); ++i) {
      Stopwatch watch;
      exchange_.free();
      freeing += watch.lap();
      exchange_.initialize();
      initializing += watch.lap();
      exchange_.run_stages();
    }
    world().maximum(sums);
    for (double& sum : sums) sum /= static_cast<double>(repeats) * counts_as_;
    return sums;
  });
  facts.update({{"start_seconds", start}, {"completion_seconds", completion}});
  if (!exchange_.variant().keeps_requests()) return;

  const auto [steady, first] =
      typical_of([&] { return std::array{time_exchange(repeats, overlap_), time_with_new_requests(repeats)}; });
  facts.update({{"init_seconds", initialize},
                {"free_seconds", free},
                {"setup_seconds", std::max(first - steady, initialize + free)}});
}

void MpiTrial::add_overlap_facts(Settings& facts, std::int64_t repeats) {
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

}  // namespace teamtune
