#pragma once

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <string>

namespace teamtune {

/// One line that rewrites itself on a terminal; plain lines, now and then, in a log.
class Progress {
 public:
  Progress(std::FILE* out, bool terminal, std::size_t problems, int pass)
      : out_(out), terminal_(terminal), problems_(problems), pass_(pass) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void start_problem(std::string name);
  /// `done` is the share of the current problem that is done.
  void measured(double done);
  /// A line that stays.
  void say(const std::string& line);

 private:
  using Clock = std::chrono::steady_clock;

  void show(double done);

  std::FILE* out_;
  bool terminal_;
  std::size_t problems_;
  int pass_;
  std::size_t started_ = 0;
  std::string name_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = Clock::now();
};

}  // namespace teamtune
