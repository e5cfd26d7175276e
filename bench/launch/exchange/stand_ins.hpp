#pragma once

// Checking a variant of an application's exchange against its default, on stand-ins for its messages.

#include <string>
#include <teamtune/detail/exchange_site.hpp>
#include <vector>

namespace teamtune {

/// Every member but `parts` is collective.
class StandIns {
 public:
  /// Runs the default. Throws Skip, on all ranks, when the messages cannot be stood in for.
  StandIns(const detail::AgreedExchange& exchange, detail::DryRun& ranks);

  const std::vector<detail::DryRun::Part>& parts() const { return parts_; }
  double largest(double value) const;
  bool on_any_rank(bool is_so) const { return largest(is_so ? 1 : 0) != 0; }

  /// Restarts `run` on fresh data. Empty when every rank received what the default delivers.
  std::string mismatch(const detail::DryRun::Run& run) const;

 private:
  void describe(const detail::AgreedExchange& exchange);
  std::vector<std::size_t> received_in(int round, const detail::DryRun::Run& run) const;

  detail::DryRun& ranks_;
  std::vector<detail::DryRun::Part> parts_;
  /// For each round, a hash of each message after the default has run.
  std::vector<std::vector<std::size_t>> references_;
};

}  // namespace teamtune
