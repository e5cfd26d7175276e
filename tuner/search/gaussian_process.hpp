#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "search/features.hpp"

namespace teamtune::detail {

/// A pattern that the values may follow, by a factor that the data decide.
struct Trend {
  /// For each config.
  std::vector<float> shape;
  /// What the factor is expected to be, and its standard deviation.
  double factor;
  double deviation;
};

/// A Gaussian process over a finite set of configs. The covariance of two configs blends the product and the mean of
/// their correlations in each feature: the first lets axes interact, the second lets an axis's effect carry everywhere.
/// Adding a config costs (configs added) x (all configs).
class GaussianProcess {
 public:
  GaussianProcess(const Features& features, std::vector<Trend> trends);

  std::size_t size() const { return added_.size(); }
  void add(std::size_t config);
  /// Learns how much each feature matters, from one value for each config added.
  void fit(std::span<const double> values);

  struct Prediction {
    std::vector<float> mean;
    /// Multiplies the square root of `variance()` to give a standard deviation.
    double scale = 1;
  };
  /// For every config, given one value for each config added. The trends' expected factors are taken `weight` times.
  Prediction predict(std::span<const double> values, double weight = 1) const;
  const std::vector<float>& variance() const { return variance_; }

 private:
  using Triangle = std::vector<std::vector<double>>;

  /// Works out `decays_` from `parameters_`.
  void apply_parameters();
  /// The covariance of `config` with each of `others`, or to all configs when that is empty.
  std::vector<float> covariance(std::size_t config, std::span<const std::size_t> others) const;
  std::vector<double> unexpected(std::span<const double> values, double weight) const;
  double negative_log_posterior(std::span<const double> values) const;
  void forget();

  const Features& features_;
  /// Each scaled to a deviation of 1, in units of the usual scale.
  std::vector<std::vector<float>> shapes_;
  std::vector<float> expected_;
  /// Logs of how fast covariance falls along each feature, and last the log-odds of the blend.
  std::vector<double> parameters_;
  /// For each feature, the correlation of two values that are so many steps apart, and last that of unordered ones.
  std::vector<std::vector<float>> decays_;
  float blend_ = 0;
  std::vector<std::size_t> added_;
  /// The Cholesky factor of the covariance among the configs added.
  Triangle factor_;
  /// Row i: that factor's inverse times the covariance with every config.
  std::vector<std::vector<float>> projections_;
  std::vector<float> variance_;
};

}  // namespace teamtune::detail
