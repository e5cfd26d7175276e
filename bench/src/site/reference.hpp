#pragma once

#include <optional>
#include <string>
#include <teamtune/detail/site.hpp>
#include <vector>

#include "site/saved_output.hpp"

namespace teamtune {

/// What the caller's own policy leaves at a site, as the measure of every config.
class Reference {
 public:
  /// Saves the outputs, which the caller's launch is about to change. Throws Skip when they do not fit.
  Reference(const detail::Site& site, std::optional<detail::Tolerance> tolerance);
  Reference(const Reference&) = delete;
  Reference& operator=(const Reference&) = delete;
  /// Puts back exactly what the caller's launch left.
  ~Reference();

  /// Call this once that launch has finished.
  void keep();
  /// Launches the caller's policy a few more times, to find how closely it repeats. Throws Skip when it is too erratic
  /// to judge configs by. False when it leaves the outputs as it finds them, so that doing nothing would pass.
  bool calibrate();

  void restore_start() const;
  /// What is wrong with the outputs now; empty when nothing is.
  std::string mismatch() const;
  /// The widest tolerance of any output, and how far the caller's own launches differ; none for whole numbers.
  Settings facts() const;

 private:
  struct Checked {
    const SavedOutput* saved;
    Allowance allowance{};
    double typical = 0;
    double repeat_difference = 0;
  };

  void launch() const;
  void allow(Checked& checked) const;
  void measure_repeats();
  bool changes_nothing() const;

  const detail::Site& site_;
  std::optional<detail::Tolerance> tolerance_;
  std::vector<SavedOutput> saved_;
  std::vector<Checked> checked_;
  bool is_kept_ = false;
};

}  // namespace teamtune
