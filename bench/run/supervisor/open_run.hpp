#pragma once

#include <optional>

#include "journal/journal_writer.hpp"
#include "run/plan/plan.hpp"

namespace teamtune {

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

  /// Writes the outputs, unless the workers' exit status says that nothing began. False then.
  bool write_results(int status);
  /// Writes the outputs and the summary, and returns the exit status, given that of the workers.
  int conclude(const Plan& plan, int status);

 private:
  void remove_notes() const;

  const Request& request_;
  std::filesystem::path folder_;
  bool is_new_folder_;
  /// Whether the journal is to go when this command ends.
  bool is_unwanted_ = false;
  std::optional<JournalWriter> journal_;
};

/// What the journal has on the plan's problems, for the machines that the latest command ran on.
std::vector<const ProblemRecord*> planned_records(const Plan& plan, const Journal& journal);

/// Where a rank of a spread stage keeps its journal.
std::filesystem::path share_folder(const std::filesystem::path& out, int rank);

}  // namespace teamtune
