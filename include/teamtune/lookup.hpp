#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <teamtune/detail/term.hpp>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

using Query = std::initializer_list<Term>;

Settings to_settings(Query query);

enum class Match { exact, nearest, fallback };

/// "exact", "nearest" or "default".
std::string_view to_string(Match match);

/// A config of an entry that lists all its finalists, as an exchange's does.
struct Finalist {
  Settings config;
  double seconds = 0;
};

/// What a table says to run.
struct Choice {
  Match match = Match::fallback;
  /// Empty when the table knows nothing of the workload.
  Settings config;
  /// The problem that it won; empty for the default.
  Settings problem;
  /// What AUTO resolved to there, and the memory it took.
  Settings facts;

  /// Whether an entry was found in which nothing beat the default.
  bool is_default = false;
  std::vector<Finalist> finalists{};
  /// What the entry was tuned against, and on how many threads.
  Settings default_config{};
  int threads = 0;
  /// When all of the workload's entries are for other devices: one of those.
  std::string tuned_on{};
  /// For a config with a `launch_form`, which no policy can express: the fastest without one, if that beats the
  /// default.
  Settings fallback{};
  /// For an exchange: the ranks that it was tuned on, and how many nodes they were on.
  int ranks = 1;
  int nodes = 1;
};

/// What a program runs on. An empty field accepts anything.
struct Device {
  std::string backend;
  std::string cpu;
  std::string gpu;
  /// Only a preference: among equally near entries, one with the nearest thread count is used.
  int threads = 0;
  std::string mpi{};

  /// On a GPU, the host's CPU does not matter. The MPI library matters only to entries with ranks.
  bool matches(const Settings& machine) const;
};

/// The name and version in the text of MPI_Get_library_version, as tables record them.
std::string mpi_library_name(std::string_view version_text);

enum class OnError { warn, raise };

/// One winner of a table file.
struct TableRow {
  std::string workload;
  Settings problem;
  Settings machine;
  Settings best;
  Settings default_config;
  Settings facts;
  std::vector<Settings> ties{};
  /// Whether the default was kept only for want of evidence.
  bool is_undecided = false;
  /// The fastest first.
  std::vector<Finalist> finalists{};
  /// As in a Choice.
  Settings fallback{};
};

/// The table of a results folder; any other path as it is.
std::string table_in(const std::string& path);

/// Reads table.json, or the one in a results folder. Throws InputError.
std::vector<TableRow> read_table(const std::string& path);

namespace detail {
class TableAnswers;
}

/// The entries of a table file that suit one device. Any number of threads may look up at once.
class Table {
 public:
  /// A table with nothing in it.
  Table();
  /// A missing or corrupt file gives one warning on stderr and an empty table, or with OnError::raise an InputError.
  /// So does a later query for a workload or an axis that the file lacks.
  Table(const std::string& path, const Device& device, OnError on_error = OnError::warn);

  /// Whether the file has entries for this workload with these axes, on whatever device.
  bool has(std::string_view workload, const Settings& problem = {}) const;

  /// The entry with these values, else the nearest on a log scale among those with the same words, else the default.
  /// Axes left out match anything. The result lives as long as the table or a copy of it.
  const Choice& lookup(std::string_view workload, Query problem) const;
  /// The same, without the memory of earlier answers that makes `lookup` fast.
  const Choice& find(std::string_view workload, const Settings& problem) const;
  /// The same among the entries that `applies` accepts. It is asked about the best match first.
  const Choice& find(std::string_view workload, const Settings& problem,
                     const std::function<bool(const Choice&)>& applies) const;

  /// For teamtune's own use.
  const detail::TableAnswers& answers() const { return *answers_; }

 private:
  std::shared_ptr<const detail::TableAnswers> answers_;
};

}  // namespace teamtune
