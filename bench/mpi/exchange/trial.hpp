#pragma once

#include <teamtune/detail/mpi_spec.hpp>

#include "measure/experiment.hpp"
#include "mpi/exchange/bound_exchange.hpp"
#include "mpi/exchange/pace.hpp"

namespace teamtune {

/// One config of an MPI workload. Every rank makes the same calls and gets the same answers.
class MpiTrial final : public Trial {
 public:
  /// `flush` is empty for a warm cache. `overlap` may be empty.
  MpiTrial(const Setup& setup, const detail::MpiSpec& spec, const Settings& config, const detail::ExchangeParts& parts,
           Overlap overlap, const std::function<void()>& flush);

  /// `check` poisons for itself.
  void poison() override {}
  double run(std::int64_t launches) override;
  std::string check() override;
  bool can_batch() const override { return can_batch_; }
  Settings facts() override;

 private:
  double time_exchange(std::int64_t repeats, const Overlap& overlap);
  double time_with_new_requests(std::int64_t repeats);
  void add_stage_facts(Settings& facts, std::int64_t repeats);
  void add_overlap_facts(Settings& facts, std::int64_t repeats);

  const detail::MpiSpec& spec_;
  BoundExchange exchange_;
  Overlap overlap_;
  Pace pace_;
  bool can_batch_;
  bool rewrites_ = false;
  double counts_as_ = 1;
  /// How often the user's program repeats the exchange; zero for so often that set-up does not count.
  double user_repeats_;
  double last_seconds_ = 0;
};

}  // namespace teamtune
