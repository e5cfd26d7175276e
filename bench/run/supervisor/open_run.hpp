#pragma once

// The frame of `sweep`, `tune` and `check`, whatever they measure: open the folder, measure, write the results, sum up.

#include <functional>
#include <optional>

#include "journal/journal_writer.hpp"
#include "runtime/measure/request.hpp"

namespace teamtune {

/// Thrown for a process that has failed, and has itself said why.
struct AlreadyReported {
  int status;
};

/// What a printed summary has come to. It counts only if the measuring went well.
struct Conclusion {
  int status = 0;
  std::string error{};
  std::string next_command{};
};

/// One command's hold on its results folder.
class OpenRun {
 public:
  /// Claims the folder and settles what an earlier command left in flight. Throws InputError.
  /// `unsupervised` means that nobody will see this command's worker die.
  OpenRun(const Request& request, std::filesystem::path folder, bool unsupervised = false);
  OpenRun(const OpenRun&) = delete;
  OpenRun& operator=(const OpenRun&) = delete;
  ~OpenRun();

  JournalWriter& journal() { return *journal_; }

  /// Takes in and removes the journals that the ranks of a spread stage wrote.
  void gather_shares();

  /// Calls `measure`, and turns what it throws into a message and an exit status. What it leaves in flight is not
  /// blamed.
  int attempt(const std::function<void()>& measure, bool reports_stop = true);
  /// Writes the outputs and has the summary printed, unless `status` says that nothing began. Returns the exit status.
  int conclude(int status, const std::function<Conclusion(const Journal&)>& print_summary);

 private:
  bool write_results(int status);

  const Request& request_;
  std::filesystem::path folder_;
  bool is_new_folder_;
  /// Whether the journal is to go when this command ends.
  bool is_unwanted_ = false;
  std::optional<JournalWriter> journal_;
};

/// A folder under teamtune-results named for the build, CPU and method, so that a rerun finds its own journal.
/// `subject` stands for whatever else must not share it.
std::filesystem::path default_folder(const Request& request, const std::string& subject);

/// Where a rank of a spread stage keeps its journal.
std::filesystem::path share_folder(const std::filesystem::path& out, int rank);

}  // namespace teamtune
