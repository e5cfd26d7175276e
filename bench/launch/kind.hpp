#pragma once

#include <algorithm>
#include <string>
#include <teamtune/workload.hpp>
#include <vector>

#include "journal/roles.hpp"
#include "measure/experiment.hpp"
#include "measure/sampling.hpp"
#include "platform/runtime.hpp"

namespace teamtune {
namespace detail {

/// A way to launch a workload. Each has a folder here, and nothing outside that folder knows its axes.
///
/// This is what can be said without a problem's data. What is legal, and how a config is bound and timed, is in the
/// Experiment that the kind's `tune` hands to `Setup::use`.
class Kind {
 public:
  virtual ~Kind() = default;

  virtual std::string name() const = 0;
  /// Gives a new workload the axes that all of this kind have, at their defaults.
  virtual void declare(WorkloadSpec& spec) const = 0;
  /// The values to try on this back end, default first, for axes that the workload has left at that default.
  virtual std::vector<Axis> offered(const Backend& /*backend*/) const { return {}; }
  /// Throws InputError for values from the user that can never work. Needs neither Kokkos nor MPI to be initialised.
  virtual void check_values(const WorkloadSpec& /*spec*/, const std::vector<Axis>& /*replaced*/) const {}
  /// Whether its experiment itself keeps the ranks in step, and times what travels between them.
  virtual bool communicates() const { return false; }
  /// How much time goes into a config, in a process that confirms alone.
  virtual Effort effort(bool is_quick, bool is_sweep) const {
    Effort effort = is_quick ? Effort::quick() : Effort();
    // The lone launches of a first pass say little about an exchange, so nearly all are compared in turns.
    if (communicates() && !is_quick) effort.finalists = 16;
    if (!is_sweep) effort = effort.for_search();
    if (communicates()) effort.may_probe = false;
    // An exchange has no fence to bury, and its starts differ by far more than samples of this length do.
    if (communicates() && !is_sweep) effort.round_seconds = std::min(effort.round_seconds, 3e-4);
    // A CPU's kernel can run a third slower for nearly this long after another kernel. On GPUs that has not been seen.
    effort.settle_seconds = is_quick || communicates() || !backend().is_host() ? 0 : 2e-3;
    return effort;
  }

  /// Which finalists stand for a group, what breaks a tie, and what to chart.
  virtual Roles roles(const WorkloadSpec& spec, const Space& space, const Backend& backend) const = 0;
  /// A finalist as C++ to paste.
  virtual std::string cpp(const WorkloadSpec& spec, const Settings& problem, const Measurement& finalist) const = 0;
};

}  // namespace detail

using detail::Kind;

}  // namespace teamtune
