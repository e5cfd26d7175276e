#pragma once

namespace teamtune {

/// The share of an exchange's time that running it beside a kernel saves. Noise can take it outside 0 to 1.
inline double hidden_share(double communication, double compute, double both) {
  return (communication + compute - both) / communication;
}

}  // namespace teamtune
