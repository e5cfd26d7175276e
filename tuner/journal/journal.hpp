#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <teamtune/records.hpp>
#include <unordered_map>
#include <vector>

#include "journal/proof.hpp"
#include "journal/roles.hpp"
#include "journal/survey.hpp"
#include "support/json_fwd.hpp"

namespace teamtune {

inline constexpr int journal_version = 1;

/// How a worker ended: crashed, timed out, or with none, leaving no cause.
using Death = std::optional<Status>;

/// The time of another problem's winner on this one, over that of this one's own.
struct Borrowed {
  Settings from;
  double slowdown = 1;
};

/// All that a journal says about one problem.
class ProblemRecord {
 public:
  explicit ProblemRecord(ProblemId problem) : id(std::move(problem)) {}

  /// In the order first measured; a later measurement of a config replaces the earlier.
  const std::vector<Measurement>& measurements() const { return measurements_; }
  /// Null when the config has not been measured.
  const Measurement* find(const Settings& config) const;
  void add(Measurement measurement);

  ProblemId id;
  Settings default_config;
  /// The winner of the table that `check` measured.
  std::optional<Settings> incumbent;
  Work work;
  /// Empty until the finalists have been measured again.
  Confirmation confirmation;
  /// False when a config has been measured since the confirmation.
  bool confirmation_is_current = false;
  /// The requests (command and config axes, as a digest) that have run to their end.
  std::set<std::string> finished;
  /// Why the latest command could not set the problem up; empty if it could.
  std::string abandoned;
  /// None in a record that was made without them.
  std::optional<Roles> roles;
  /// For a problem that got values during its set-up: the problem without them, and the files that it read.
  std::optional<Settings> planned;
  std::vector<std::string> files;
  /// The workers that have died on each config, by its key. Once a config gets through, only its crashes stay, since
  /// nothing outside causes those.
  std::map<std::string, std::vector<Death>> deaths;
  /// Whether the latest command has taken up an undecided confirmation.
  bool is_reopened = false;
  /// The keys of failed configs that the latest command is yet to try again.
  std::set<std::string> to_retry;
  /// By the key of the other problem.
  std::map<std::string, Borrowed> borrowed;
  /// The keys of the configs that a whole program has borne out, and the winners that were found at fault.
  std::set<std::string> proved;
  std::map<std::string, LeftOut> left_out;

  /// The problem as it is known before its set-up.
  ProblemId planned_id() const { return {id.machine, id.workload, planned.value_or(id.problem)}; }

 private:
  std::vector<Measurement> measurements_;
  std::unordered_multimap<std::size_t, std::size_t> position_by_hash_;
};

/// As in "120 ok, 3 wrong".
std::string status_counts(const std::map<Status, std::size_t>& by_status);
std::string status_counts(const ProblemRecord& record);

/// What the worker was doing at the journal's last line.
struct InFlight {
  ProblemId id;
  /// None while the problem is being set up.
  std::optional<Settings> config;
};

/// The state that a journal's lines add up to.
class Journal {
 public:
  /// Throws InputError, or a JSON exception, for a line that breaks the format.
  void apply(const Json& line);

  const std::vector<Machine>& machines() const { return machines_; }
  /// Throws InputError for an id that no line has described.
  const Machine& machine(const std::string& id) const;
  /// When a machine was last used, in ISO 8601.
  const std::string& time_of(const std::string& machine) const { return machine_times_.at(machine); }
  /// The ids of the machines that the latest command ran on.
  const std::set<std::string>& machines_of_last_command() const { return last_machines_; }
  /// The one of them under which that command's whole runs are kept; empty when it has described none.
  std::string machine_of_last_command() const { return last_machines_.empty() ? "" : *last_machines_.begin(); }
  const std::deque<ProblemRecord>& problems() const { return problems_; }
  /// Null when the journal has nothing on this problem. The record stays valid as lines are added.
  const ProblemRecord* find(const ProblemId& id) const;
  /// The same for a problem as planned: the record that its latest set-up led to.
  const ProblemRecord* find_planned(const ProblemId& id) const;
  /// The latest for each command and machine.
  const std::vector<ProgramProof>& programs() const { return programs_; }
  const std::vector<ProgramSurvey>& surveys() const { return surveys_; }
  std::optional<InFlight> in_flight() const;
  /// When the first command started, in ISO 8601.
  const std::string& started() const { return started_; }

 private:
  void apply_start(const Json& line);
  void apply_note(const std::string& kind, const Json& line);
  void apply_program(const Json& line);
  void apply_found(const Json& line);
  void apply_vanished(const Json& line);
  ProblemRecord& record_of(const Json& line);
  ProblemRecord& planned_record_of(const Json& line);

  std::string started_;
  std::string last_started_;
  std::vector<Machine> machines_;
  std::map<std::string, std::string> machine_times_;
  std::vector<ProgramProof> programs_;
  std::vector<ProgramSurvey> surveys_;
  std::set<std::string> last_machines_;
  std::deque<ProblemRecord> problems_;
  std::unordered_map<std::string, std::size_t> position_by_key_;
  std::unordered_map<std::string, std::size_t> position_by_planned_key_;

  std::size_t current_ = 0;
  bool running_ = false;
  std::optional<Settings> running_config_;
};

/// Reads a journal file, and can go on from where it stopped as the file grows.
class JournalReader {
 public:
  explicit JournalReader(std::filesystem::path path) : path_(std::move(path)) {}

  /// Applies the lines not read yet. A torn last line is left out; any other bad line is an InputError.
  void read_into(Journal& journal);
  void read_into(Journal& journal, std::istream& in);
  /// Counts a line as read because its writer has applied it.
  void pass(std::size_t bytes);
  /// Where the last whole line ends.
  std::size_t offset() const { return offset_; }
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::size_t offset_ = 0;
  std::size_t lines_ = 0;
};

/// The journal of a results folder or of its table.json; any other path as it is.
std::filesystem::path journal_in(const std::filesystem::path& path);

Journal read_journal(const std::filesystem::path& path);

}  // namespace teamtune
