#include "verify/program/baseline.hpp"

#include <algorithm>

namespace teamtune {

Printed printed_in(const Transcript& transcript, const OwnFigure& time, const Pattern& result) {
  Printed printed;
  transcript.for_each_line([&](std::string_view line) {
    if (line.starts_with("teamtune: ")) return;
    if (result) {
      std::vector<std::string> captured;
      for (const PatternMatch& match : result(line))
        captured.insert(captured.end(), match.captured.begin(), match.captured.end());
      if (!captured.empty()) printed.add_line(line, captured);
      return;
    }
    std::string rest;
    std::size_t kept = 0;
    for (const PatternMatch& match : time ? time.pattern(line) : std::vector<PatternMatch>()) {
      const std::string_view figure = time.in(line, match).text;
      const std::size_t start = figure.data() - line.data();
      if (start >= kept) rest.append(line.substr(kept, start - kept)) += 'T';
      kept = std::max(kept, start + figure.size());
    }
    rest += line.substr(kept);
    printed.add_line(rest);
  });
  return printed;
}

Baseline::Baseline(Results first, bool are_named)
    : expected_(std::move(first.printed)), are_named_(are_named), files_{std::move(first.files)} {}

std::string Baseline::add_plain_run(const Results& run, const Leeway& leeway) {
  // Each run's files take room.
  constexpr std::size_t most_kept = 3;
  ++runs_;
  if (files_.size() == most_kept) files_.erase(files_.begin() + 1);
  if (!are_named_) files_.push_back(run.files);
  return expected_.add_plain_run(run.printed, leeway);
}

std::vector<Written> Baseline::written() const {
  std::vector<Written> all(files_.size());
  std::ranges::transform(files_, all.begin(), &RunFiles::written);
  return all;
}

// Where printed results bear out a sum in another order, files need only show no gross change. A field has numbers in
// which terms cancel, and rounding cannot be told from a fault in bytes that may be compressed. Another config of a
// command has no checks of its kernels to go by, so there such bytes count.
std::string Baseline::difference(const Results& run, const Leeway& leeway) const {
  std::string found = expected_.difference(run.printed, leeway);
  if (!found.empty() || are_named_) return found;
  Leeway for_text = leeway;
  const Leeway* for_bytes = &leeway;
  if (expected_.has_results() && leeway.reorders != Leeway::Reorders::none) {
    const bool is_coarse = expected_.has_solver() || leeway.reorders == Leeway::Reorders::floats;
    for_text.tolerance.resize(2);
    for_text.tolerance.front() = std::max(for_text.tolerance.front(), is_coarse ? 1e-3 : 1e-6);
    for_text.remainder = is_coarse ? 4e-4 : 1e-7;
    for_text.has_solver = expected_.has_solver();
    if (!leeway.is_another_config()) for_bytes = nullptr;
  }
  return file_difference(run.files->written(), written(), for_text, for_bytes);
}

const char* Baseline::compared() const {
  if (expected_.has_results()) return "results";
  return !are_named_ && have_agreed_files(written()) ? "files" : "kernels";
}

}  // namespace teamtune
