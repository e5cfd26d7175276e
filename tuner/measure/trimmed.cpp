#include "measure/trimmed.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace teamtune {
namespace {

double error_of_mean(const std::vector<double>& winsorized, double kept) {
  const double mean =
      std::accumulate(winsorized.begin(), winsorized.end(), 0.0) / static_cast<double>(winsorized.size());
  double squares = 0;
  for (const double value : winsorized) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (kept * (kept - 1)));
}

}  // namespace

Trimmed::Trimmed(std::span<const double> seconds, std::size_t slowest) {
  // A coarse clock can report zero, which has no logarithm.
  for (const double time : seconds) winsorized.push_back(std::log(std::max(time, 1e-12)));
  std::vector<double> sorted = winsorized;
  std::ranges::sort(sorted);
  const std::size_t fifth = sorted.size() / 5;
  const std::size_t rest = sorted.size() - std::max(fifth, slowest);
  const auto middle = std::span(sorted).first(rest).subspan(std::min(fifth, rest / 4));
  kept = static_cast<double>(middle.size());
  mean = std::accumulate(middle.begin(), middle.end(), 0.0) / kept;
  for (double& value : winsorized) value = std::clamp(value, middle.front(), middle.back());
}

double standard_error(const Trimmed& samples) { return error_of_mean(samples.winsorized, samples.kept); }

double standard_error(const Trimmed& a, const Trimmed& b) {
  // The side that kept more samples knows its mean better.
  const double kept = std::min(a.kept, b.kept);
  const auto weight = [&](const Trimmed& side) { return std::sqrt(kept * (kept - 1) / (side.kept * (side.kept - 1))); };
  std::vector<double> differences(a.winsorized.size());
  std::ranges::transform(a.winsorized, b.winsorized, differences.begin(),
                         [&](double above, double below) { return (above * weight(a)) - (below * weight(b)); });
  return error_of_mean(differences, kept);
}

}  // namespace teamtune
