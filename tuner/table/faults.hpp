#pragma once

// What a table knows of configs that gave wrong results. A merge must neither forget that nor bring them back.

#include <map>
#include <string>

#include "table/table_file.hpp"

namespace teamtune {

/// The reason for a winner that is left out though its results were right starts with this.
inline constexpr const char* slowdown_reason_start = "with it the whole program took";

/// A config that was wrong on one problem of one kernel, on one device.
class ConfigFault {
 public:
  /// From an item of `faults`. Throws InputError, or a JSON exception.
  explicit ConfigFault(Json item);

  const Json& item() const { return item_; }
  /// The problem, as the fact `wrong_at` spells it.
  const std::string& problem() const { return problem_; }
  const std::string& reason() const { return reason_; }
  /// Equal for the same finding, whoever made it.
  std::string key() const { return winner_ + '\n' + words_; }

  /// Whether the entry has this config as the winner for this kernel and device, at any size and with any threads.
  bool has_won(const TableRow& entry) const;
  bool is_on_problem_of(const TableRow& entry) const;

 private:
  Json item_;
  std::string problem_;
  std::string reason_;
  std::string workload_;
  std::string winner_;
  std::string words_;
};

/// By their keys: the table's `faults`, and those that its entries tell of. Throws what a ConfigFault does.
std::map<std::string, ConfigFault> faults_known_to(const StoredTable& table);

}  // namespace teamtune
