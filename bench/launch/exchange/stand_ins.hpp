#pragma once

// Checking a variant of an application's exchange against its default, on stand-ins for its messages.

#include <string>
#include <teamtune/detail/exchange_site.hpp>
#include <vector>

namespace teamtune {

/// Every member but `messages` is collective.
class StandIns {
 public:
  /// Runs the default. Throws Skip, on all ranks, when the messages cannot be stood in for.
  StandIns(const detail::AgreedExchange& exchange, detail::DryRun& ranks);

  const std::vector<detail::MessageMemory>& messages() const { return messages_; }

  /// Restarts `run` on fresh data. Empty when every rank received what the default delivers.
  std::string mismatch(const detail::DryRun::Run& run) const;

 private:
  std::vector<std::size_t> received_in(int round, const detail::DryRun::Run& run) const;

  detail::DryRun& ranks_;
  std::vector<detail::MessageMemory> messages_;
  /// For each round, a hash of each message after the default has run.
  std::vector<std::vector<std::size_t>> references_;
};

}  // namespace teamtune
