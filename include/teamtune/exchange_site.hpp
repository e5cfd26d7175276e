#pragma once

// An application's exchange, in the variant that the table has for it. Link teamtune::apply and MPI.

#include <Kokkos_Core.hpp>
#include <chrono>
#include <list>
#include <optional>
#include <stdexcept>
#include <teamtune/detail/mpi_dry_run.hpp>
#include <teamtune/message.hpp>

namespace teamtune {

/// Making one is collective over its communicator, and so are `start`, `finish` and `run`.
class ExchangeSite {
 public:
  /// `describe` gives this rank's part as it is now, and must not communicate. It is called at every start, so it
  /// captures by reference whatever may change. `default_variant` is what runs without a table.
  ExchangeSite(std::string label, MPI_Comm comm, std::function<Exchange()> describe,
               std::string_view default_variant = "nonblocking_wait")
      : comm_(detail::duplicate(comm)), describe_(std::move(describe)) {
    if (detail::from_mpi<int>(MPI_Comm_test_inter, comm) != 0)
      throw InputError("exchange '" + label + "' needs an intracommunicator");
    agreed_.label = std::move(label);
    agreed_.library = detail::mpi_library();
    agreed_.default_variant = answer_.variant = detail::variant_index(default_variant);
    agreed_.ranks = detail::size_of(comm);
  }

  /// Promises that when any rank's part changes, every rank's does at the same start. Collectives and partitions are
  /// then spared an allreduce at each start.
  ExchangeSite& changes_together() {
    changes_together_ = true;
    return *this;
  }

  /// As with MPI itself, kernels that write the outgoing data must have finished.
  void start() {
    if (is_under_way_) throw std::logic_error("exchange '" + agreed_.label + "' is started twice without finish()");
    latest_ = detail::describe_as(detail::Describing::signature, describe_);
    bring_up_to_date();
    run_and_fence(latest_.parts().before);
    current().requests->start();
    is_under_way_ = true;
    if (is_tuning()) started_ = Clock::now();
  }

  void finish() {
    if (!std::exchange(is_under_way_, false))
      throw std::logic_error("exchange '" + agreed_.label + "' is finished without start()");
    const std::chrono::duration<double> gap = is_tuning() ? Clock::now() - started_ : Clock::duration();
    current().requests->finish();
    if (is_tuning()) {
      detail::MpiDryRun dry_run(agreed_, comm_.get(), describe_, changes_together_);
      detail::reach_exchange(agreed_, dry_run, gap.count());
    }
    run_and_fence(latest_.parts().after);
  }

  void run() {
    start();
    finish();
  }

  /// The one that the ranks have agreed on, as of the latest start. A rank whose part is in a shape that it has not
  /// been checked in runs the default meanwhile.
  std::string_view variant() const { return agreed_variant().name; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Description {
    std::uint64_t signature = 0;
    detail::Steps steps;
    std::uint64_t shape = 0;
    std::uint64_t uniform_shape = 0;
    bool has_collective = false;
    std::optional<detail::StepRequests> requests;
  };

  Description& current() { return recent_.front(); }
  const detail::Variant& agreed_variant() const { return detail::variants[answer_.variant]; }
  const detail::Variant& default_variant() const { return detail::variants[agreed_.default_variant]; }
  bool is_tuning() const { return answer_.mode == detail::SiteMode::tuning; }

  static void run_and_fence(const std::function<void()>& packing) {
    if (!packing) return;
    packing();
    detail::fence_if_started();
  }

  // A rank cannot know that another's sizes have changed, so all ask at the same starts: often at first, then rarely.
  bool is_time_to_agree() const {
    constexpr std::uint64_t period = 256;
    if (answer_.mode != detail::SiteMode::table) return starts_ == 1 || is_tuning();
    return starts_ % period == 0 || (starts_ & (starts_ - 1)) == 0;
  }

  void bring_up_to_date() {
    const bool had_collective = starts_++ > 0 && current().has_collective;
    const bool has_changed = take_description();
    changes_ += has_changed ? 1 : 0;

    // Every rank has a collective or none has, so these are the same on all.
    const bool is_joint = detail::is_rebuilt_jointly(agreed_variant(), current().has_collective);
    if (is_time_to_agree() || current().has_collective != had_collective ||
        (is_joint ? is_changed_anywhere(has_changed) : must_all_fall_back(has_changed))) {
      constexpr std::uint64_t starts_per_change = 4;
      const bool changes_often = changes_ > 1 + (starts_ / starts_per_change);
      const bool has_any_changed =
          detail::compare_parts(agreed_, current().steps, has_changed, changes_often, comm_.get());
      detail::MpiDryRun dry_run(agreed_, comm_.get(), describe_, changes_together_);
      if (answer_.renew(agreed_, {current().shape, current().uniform_shape}, starts_, dry_run) ||
          (is_joint && has_any_changed)) {
        for (Description& description : recent_) description.requests.reset();
      }
    }
    if (!current().requests) bind();
  }

  bool is_changed_anywhere(bool has_changed) const {
    return changes_together_ ? has_changed : detail::on_any_rank(has_changed, comm_.get());
  }

  /// Whether some rank's part is in an unchecked shape, and it cannot turn to the default alone.
  bool must_all_fall_back(bool has_changed) {
    const Description& now = current();
    if (detail::can_mix(agreed_variant(), default_variant(), now.has_collective)) return false;
    if (agreed_.is_uniform && now.has_collective && now.uniform_shape != 0)
      return !answer_.has_passed(now.uniform_shape);
    if (changes_together_ && !has_changed) return false;
    return detail::on_any_rank(!answer_.has_passed(now.shape), comm_.get());
  }

  /// Makes this start's description the current one. True unless it already was.
  bool take_description() {
    const std::uint64_t signature = detail::signature_of(latest_.parts().steps);
    const auto known = std::find_if(recent_.begin(), recent_.end(),
                                    [&](const Description& description) { return description.signature == signature; });
    if (known != recent_.end()) {
      const bool is_another = known != recent_.begin();
      recent_.splice(recent_.begin(), recent_, known);
      return is_another;
    }
    if (latest_.parts().during)
      throw InputError("exchange '" + agreed_.label + "' takes no during(); do that work between start and finish");
    detail::Steps steps = describe_().parts().steps;
    // Enough for a program that swaps or rotates its arrays at every step.
    constexpr std::size_t most_descriptions = 4;
    if (recent_.size() == most_descriptions) recent_.pop_back();
    Description& added = recent_.emplace_front();
    added.signature = signature;
    added.has_collective = detail::has_collective(steps);
    added.shape = detail::shape_of(steps);
    added.uniform_shape = detail::uniform_shape_of(steps);
    added.steps = std::move(steps);
    return true;
  }

  void bind() {
    Description& now = current();
    const detail::Variant* variant = &agreed_variant();
    if (detail::can_mix(*variant, default_variant(), now.has_collective) && !answer_.has_passed(now.shape))
      variant = &default_variant();
    // A rank whose part has outgrown the variant cannot tell the others yet. Nonblocking calls match any of theirs.
    if (detail::obstacle_at_site(*variant, now.steps, variant == &default_variant()) != detail::Obstacle::none) {
      static constexpr detail::Variant mixed{"blocking", detail::Variant::Calls::blocking, false, false, true};
      if (!now.has_collective) {
        variant = &detail::variants[detail::variant_index("nonblocking_wait")];
      } else if (variant->is_blocking()) {
        variant = &mixed;
      }
    }
    now.requests.emplace(now.steps, *variant, comm_.get(), answer_.partitions).initialize();
  }

  detail::Communicator comm_;
  std::function<Exchange()> describe_;
  bool changes_together_ = false;
  detail::AgreedExchange agreed_;
  detail::CheckedAnswer answer_;

  /// From this start: its signature, and its packing and unpacking.
  Exchange latest_;
  /// The current one first.
  std::list<Description> recent_;

  std::uint64_t starts_ = 0;
  std::uint64_t changes_ = 0;
  bool is_under_way_ = false;
  Clock::time_point started_;
};

}  // namespace teamtune
