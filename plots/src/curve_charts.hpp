#pragma once

// Charts of an MPI workload across message sizes.

#include "chart.hpp"
#include "series.hpp"

namespace teamtune::plots {

/// Problems that differ only in their size axis, in order of size.
struct Curve {
  std::string label;
  std::vector<const Result*> points;

  const Roles& roles() const { return points.front()->roles; }
};

/// Those with two sizes or more.
std::vector<Curve> curves_of(const Series& series);

MaybeChart latency_and_bandwidth(const Curve& curve);
MaybeChart gain_over_default(const Curve& curve);
MaybeChart break_even_by_size(const Curve& curve);

}  // namespace teamtune::plots
