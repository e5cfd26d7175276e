#pragma once

// Where the copies of a site's outputs are kept.

#include <optional>
#include <teamtune/errors.hpp>

#include "platform/raw_memory.hpp"

namespace teamtune {

class NoRoom : public Skip {
 public:
  using Skip::Skip;
};

struct SavedCopy : RawBuffer {
  /// False for one on the host whose output is on a GPU. Kernels can read that too, but slowly.
  bool is_beside = true;
};

/// The memory that was free when it was first needed.
class Room {
 public:
  /// Beside the output if that fits, or else on the host. Throws NoRoom.
  SavedCopy take(const Memory& output);
  bool fits_beside(const Memory& output);
  /// Whether a copy has had to go to the host.
  bool is_tight() const { return is_tight_; }
  /// For after some copies have been freed.
  void measure_again() { device_bytes_.reset(); }

 private:
  std::optional<double> device_bytes_;
  bool is_tight_ = false;
};

}  // namespace teamtune
