#pragma once

#include <functional>
#include <optional>
#include <teamtune/launch.hpp>
#include <teamtune/operation.hpp>
#include <vector>

namespace teamtune {

namespace detail {

struct ExchangeParts {
  std::vector<std::vector<Operation>> steps;
  std::function<void()> before;
  std::function<void()> after;
  std::optional<Launch> during;
  int counts_as = 1;
  bool one_way = false;
  MPI_Comm comm = MPI_COMM_WORLD;
};

}  // namespace detail

/// This rank's part in the communication to be tuned: steps that run one after another.
class Exchange {
 public:
  /// A rank that takes no part.
  Exchange() = default;
  Exchange(Operation operation) { parts_.steps.emplace_back().push_back(std::move(operation)); }

  /// Operations that start together and complete together. The blocking variant runs them in this order.
  Exchange& step(std::vector<Operation> operations) {
    parts_.steps.push_back(std::move(operations));
    return *this;
  }

  /// Packing and unpacking. They are timed, and teamtune fences after each.
  Exchange& before(std::function<void()> pack) {
    parts_.before = std::move(pack);
    return *this;
  }
  Exchange& after(std::function<void()> unpack) {
    parts_.after = std::move(unpack);
    return *this;
  }

  /// A kernel that runs between the start and the completion of the first step, or after it when that blocks.
  /// With `.team_policy()` on the workload, its policy is tuned together with the variant.
  Exchange& during(Launch kernel) {
    parts_.during = std::move(kernel);
    return *this;
  }

  /// Reports times divided by this, as a round trip counts as two messages.
  Exchange& counts_as(int operations) {
    parts_.counts_as = operations;
    return *this;
  }

  /// For an exchange that some rank can finish before another has begun, such as a broadcast. Repeats of it would
  /// overlap and flatter the time, so each gets a barrier before it.
  Exchange& one_way() {
    parts_.one_way = true;
    return *this;
  }

  /// In a workload: runs it on a communicator of all ranks other than MPI_COMM_WORLD, such as one with a topology.
  Exchange& on(MPI_Comm comm) {
    parts_.comm = comm;
    return *this;
  }

  const detail::ExchangeParts& parts() const { return parts_; }

 private:
  detail::ExchangeParts parts_;
};

/// Builds this rank's exchange for a config, or throws Skip. It is called often, on some ranks only, and must
/// not communicate.
using ExchangeFactory = std::function<Exchange(const Config&)>;

}  // namespace teamtune
