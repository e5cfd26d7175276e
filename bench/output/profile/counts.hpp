#pragma once

// Reads what the processes of one run have counted.

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "platform/process/counters.hpp"

namespace teamtune {

/// One process's row. Its seconds cover every launch, also those that were not timed or had not ended.
struct Counted {
  int rank = 0;
  std::string name;
  /// Of a call that started or completed a request: its own name. `name` is then the call that made the request.
  std::string later_call{};
  counters::Row row{};
  /// In seconds.
  std::vector<float> samples{};
  /// The part of a call's seconds that went on waiting for other ranks to come.
  double late_seconds = 0;
  /// Those of a row that is no call.
  std::string details{};

  template <class Details>
  Details details_as() const {
    Details read{};
    std::memcpy(&read, details.data(), std::min(details.size(), sizeof read));
    return read;
  }

  bool is_kernel() const {
    return row.kind == counters::Kind::kernel || row.kind == counters::Kind::reduction ||
           row.kind == counters::Kind::scan;
  }
  bool is_mpi() const { return row.kind == counters::Kind::call || row.kind == counters::Kind::rounded_call; }
  bool is_call() const { return is_mpi() && row.pattern != counters::Pattern::lifetime; }
  // By the name, since the call that makes a request does not have the pattern of its message.
  bool sends() const {
    return is_call() && (name.find("Send") != std::string::npos || name.find("send") != std::string::npos);
  }
  bool moves_message() const { return sends() || (is_call() && name.find("ecv") != std::string::npos); }
};

struct Counts {
  /// Reads every file of counters in the folder, one at a time, as far as each process got. The run must have just
  /// ended.
  explicit Counts(const std::filesystem::path& folder);

  /// As the lowest rank that has it last gave it; empty when none did.
  std::string fact(const std::string& key) const;
  /// Those that left counters.
  std::size_t ranks() const { return facts.contains(counters::rank_fact) ? facts.at(counters::rank_fact).size() : 0; }

  /// In seconds of the calendar's clock.
  double ended_at;
  /// In the order of their ranks.
  std::vector<Counted> rows;
  /// By key and rank.
  std::map<std::string, std::map<int, std::string>> facts;
  /// Each has a file.
  std::size_t nodes = 0;
  /// As the launcher says.
  std::size_t launched_ranks = 1;
};

}  // namespace teamtune
