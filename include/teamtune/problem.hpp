#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <teamtune/errors.hpp>
#include <teamtune/records.hpp>
#include <teamtune/workload.hpp>

namespace teamtune {

/// What all kinds of workload share: the problem's values, and a statement of its work.
class Problem {
 public:
  explicit Problem(const Setup& setup) : setup_(setup) {}

  std::int64_t size(std::string_view axis) const { return static_cast<std::int64_t>(setup_.problem.at(axis).number()); }
  double number(std::string_view axis) const { return setup_.problem.at(axis).number(); }
  std::string text(std::string_view axis) const { return setup_.problem.at(axis).text(); }

  /// The least that one launch must read and write, for the GB/s figure.
  void moves_bytes(const Value& bytes) { work_before_tuning().bytes = bytes.number(); }
  /// The floating-point operations of one launch, for the GFLOP/s figure.
  void does_flops(const Value& flops) { work_before_tuning().flops = flops.number(); }

  /// Adds a value that only the set-up can tell, such as the atoms in a deck. Applications can look it up by that.
  void found(const std::string& name, const Value& value);
  /// Call this before reading an input file. With other content in it, the problem is a new one.
  void reads(const std::string& file);
  /// As `Workload::default_launch`, for a default that depends on the problem or the back end.
  void default_launch(const Settings& config);

  /// Throws InputError unless teamtune has initialised MPI for this workload.
  void require_mpi() const {
    if (setup_.workload->spec().family != Family::mpi)
      throw InputError("workload " + setup_.workload->name() + " needs MPI; add .uses_mpi() after TEAMTUNE_WORKLOAD");
  }

 protected:
  const Setup& setup() const { return setup_; }
  /// The stated work. From here on it is fixed.
  Work begin_tuning() {
    const Work work = work_before_tuning();
    tuned_ = true;
    return work;
  }

 private:
  void require_untuned() const {
    if (tuned_)
      throw InputError("workload " + setup_.workload->name() + ": tune() must be the last call on the problem");
  }
  Work& work_before_tuning() {
    require_untuned();
    return work_;
  }

  const Setup& setup_;
  Work work_;
  bool tuned_ = false;
};

}  // namespace teamtune
