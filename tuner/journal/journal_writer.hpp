#pragma once

#include <filesystem>
#include <string>

#include "journal/journal.hpp"
#include "support/files.hpp"

namespace teamtune {

/// Appends to a journal and keeps its state. Each line is one write, so a killed process tears one at most.
class JournalWriter {
 public:
  /// Opens or creates the file, reading nothing yet. Throws InputError when it cannot be written.
  explicit JournalWriter(const std::filesystem::path& path);

  /// Claims the journal for one command until this object dies. Throws InputError when another command has it.
  void claim();
  /// Becomes the one process that appends: reads what is new and removes a torn last line.
  void acquire();
  /// Lets a worker append.
  void release();

  /// From now on lines go to this file, and need no `acquire`. Others may meanwhile append lines on other problems.
  void set_aside(const std::filesystem::path& path);
  /// After `acquire`: moves those lines into the journal, and goes on there.
  void take_back();
  /// The same for the whole lines that a process which has ended had set aside.
  void take_in(const std::filesystem::path& path);

  const Journal& state() const { return journal_; }

  // One function per kind of line. Each throws RunError when the disk refuses it.
  void start(const std::string& command);
  /// `time` is when it was used, if that was not now.
  void machine(const Machine& machine, const std::string& time = {});
  void setup(const ProblemId& id);
  /// Setting up `planned` has read these files, and led to the problem `id`.
  void found(const ProblemId& id, const Settings& planned, const std::vector<std::string>& files);
  void problem(const ProblemId& id, const Settings& default_config, const Work& work,
               const std::optional<Settings>& incumbent, const std::optional<Roles>& roles = std::nullopt);
  void begin(const Settings& config);
  void measurement(const ProblemId& id, const Measurement& measurement);
  /// Better times for a correct config whose first ones were disturbed.
  void second_look(const ProblemId& id, const Measurement& measurement);
  /// `is_current` is false for one that was made without some configs that the journal has.
  void confirmation(const ProblemId& id, const Confirmation& confirmation, bool is_current = true);
  void borrowed(const ProblemId& id, const Borrowed& borrowed);
  void program(const ProgramProof& proof);
  void survey(const ProgramSurvey& survey);
  void left_out(const ProblemId& id, const LeftOut& winner);
  void finished(const ProblemId& id, const std::string& request);
  void abandoned(const ProblemId& id, const std::string& reason);
  /// What was in flight was stopped from outside and is not to blame.
  void interrupted();
  /// The worker died on what was in flight, which is not blamed yet.
  void vanished(Death death = {}, const std::string& reason = {});
  /// This command is to confirm the problem afresh; or to run its crashed and timed-out configs again.
  void reopened(const ProblemId& id);
  void retry(const ProblemId& id);

  /// Waits until the disk has every line. A killed process loses none even without it; a power cut may.
  void sync();

 private:
  void append(const Json& line);
  const Descriptor& current_file() const { return aside_.get() < 0 ? file_ : aside_; }
  void write(const Descriptor& file, std::string_view text) const;

  Descriptor file_;
  JournalReader reader_;
  Journal journal_;
  Descriptor aside_;
  std::vector<std::string> lines_aside_;
};

}  // namespace teamtune
