#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "compare/bisection.hpp"
#include "support/json.hpp"
#include "support/process_lock.hpp"

namespace teamtune {

/// Holds a bisection's worktrees and the results of its gates. The search depends on nothing else, so running it again
/// resumes it.
class BisectFolder {
 public:
  /// It is made in `parent`. What is there is kept only if it was for the same `request`. Throws InputError.
  BisectFolder(const std::filesystem::path& parent, Json request);

  const std::filesystem::path& path() const { return path_; }
  /// Whether it has more than the gate of the two ends.
  bool has_progress() const { return state_["gates"].size() > 1; }
  bool is_resumed() const { return is_resumed_; }

  /// Calls `gate` only if it has no answer yet.
  Comparison answer(const GateQuestion& question, const Criteria& criteria, const std::function<Comparison()>& gate);
  void remove() const;

 private:
  void save() const;

  std::filesystem::path path_;
  std::optional<ProcessLock> lock_;
  Json state_;
  bool is_resumed_ = false;
};

}  // namespace teamtune
