#include "search/gaussian_process.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace teamtune::detail {
namespace {

// Timing noise, and whatever else no feature explains, as a share of the variance.
constexpr double unexplained = 0.01;
// Any change of value costs this much covariance, as a share of the change from one end of an axis to the other.
constexpr float roughness = 0.3F;
// How far the data may pull each parameter, as a standard deviation.
constexpr double prior_width = 1;
// Before any data, the two ends of an axis have a correlation of about a half, and the product outweighs the mean.
constexpr double prior_rate = -0.5;
constexpr double prior_blend = -1;
// A fit costs the cube of this.
constexpr std::size_t max_fitted = 64;

std::vector<double> solve(const std::vector<std::vector<double>>& factor, std::vector<double> right) {
  for (std::size_t i = 0; i < factor.size(); ++i) {
    right[i] =
        (right[i] - std::inner_product(factor[i].begin(), factor[i].end() - 1, right.begin(), 0.0)) / factor[i].back();
  }
  return right;
}

// Adds a row to a Cholesky factor, given the new point's covariance with the earlier ones.
void extend(std::vector<std::vector<double>>& factor, std::vector<double> covariance) {
  std::vector<double> row = solve(factor, std::move(covariance));
  row.push_back(
      std::sqrt(std::max(unexplained, 1 + unexplained - std::inner_product(row.begin(), row.end(), row.begin(), 0.0))));
  factor.push_back(std::move(row));
}

// Values with their most likely constant taken out, in the coordinates that make them independent.
struct Whitened {
  Whitened(const std::vector<std::vector<double>>& factor, std::span<const double> values)
      : residuals(solve(factor, {values.begin(), values.end()})) {
    const std::vector<double> ones = solve(factor, std::vector<double>(values.size(), 1));
    constant = std::inner_product(ones.begin(), ones.end(), residuals.begin(), 0.0) /
               std::inner_product(ones.begin(), ones.end(), ones.begin(), 0.0);
    for (std::size_t i = 0; i < ones.size(); ++i) residuals[i] -= constant * ones[i];
    variance = std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 1e-9) /
               static_cast<double>(values.size());
  }

  std::vector<double> residuals;
  double constant;
  double variance;
};

void add_multiple(std::vector<float>& sum, const std::vector<float>& row, double factor) {
  const auto weight = static_cast<float>(factor);
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * row[i];
}

}  // namespace

GaussianProcess::GaussianProcess(const Features& features)
    : features_(features), parameters_(features.all.size() + 1), variance_(features.handicap.size(), 1) {}

std::vector<float> GaussianProcess::covariance(std::size_t config, std::span<const std::size_t> others) const {
  const std::size_t count = others.empty() ? variance_.size() : others.size();
  std::vector<float> product(count, 1);
  std::vector<float> sum(count, 0);
  std::vector<float> by_level;
  for (std::size_t f = 0; f < features_.all.size(); ++f) {
    const Feature& feature = features_.all[f];
    const auto rate = static_cast<float>(std::exp(prior_rate + parameters_[f]));
    by_level.resize(feature.place.size());
    for (std::size_t level = 0; level < by_level.size(); ++level) {
      const float distance = feature.distance(feature.level[config], static_cast<std::uint16_t>(level));
      by_level[level] = distance == 0 ? 1 : std::exp(-rate * (roughness + distance));
    }
    for (std::size_t i = 0; i < count; ++i) {
      const float correlation = by_level[feature.level[others.empty() ? i : others[i]]];
      product[i] *= correlation;
      sum[i] += correlation;
    }
  }
  const auto blend =
      static_cast<float>(features_.all.empty() ? 0 : 1 / (1 + std::exp(-prior_blend - parameters_.back())));
  for (std::size_t i = 0; i < count && blend > 0; ++i)
    product[i] += blend * ((sum[i] / static_cast<float>(features_.all.size())) - product[i]);
  return product;
}

void GaussianProcess::add(std::size_t config) {
  std::vector<float> projection = covariance(config, {});
  std::vector<double> to_added(added_.size());
  std::ranges::transform(added_, to_added.begin(), [&](std::size_t other) { return projection[other]; });
  extend(factor_, std::move(to_added));
  const std::vector<double>& row = factor_.back();
  for (std::size_t i = 0; i < projections_.size(); ++i) add_multiple(projection, projections_[i], -row[i]);
  for (std::size_t i = 0; i < projection.size(); ++i) {
    projection[i] /= static_cast<float>(row.back());
    variance_[i] = std::max(0.0F, variance_[i] - (projection[i] * projection[i]));
  }
  projections_.push_back(std::move(projection));
  added_.push_back(config);
}

double GaussianProcess::negative_log_posterior(std::span<const std::size_t> configs,
                                               std::span<const double> values) const {
  Triangle factor;
  double result = std::inner_product(parameters_.begin(), parameters_.end(), parameters_.begin(), 0.0) /
                  (2 * prior_width * prior_width);
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const std::vector<float> row = covariance(configs[i], configs.first(i + 1));
    extend(factor, {row.begin(), row.end() - 1});
    result += std::log(factor.back().back());
  }
  return result + (static_cast<double>(values.size()) / 2 * std::log(Whitened(factor, values).variance));
}

void GaussianProcess::fit(std::span<const double> values) {
  std::vector<std::size_t> configs;
  std::vector<double> sample;
  for (std::size_t i = 0, count = std::min(size(), max_fitted); i < count; ++i) {
    configs.push_back(added_[i * size() / count]);
    sample.push_back(values[i * size() / count]);
  }
  double least = negative_log_posterior(configs, sample);
  for (double& parameter : parameters_) {
    for (const double step : {0.7, -0.7}) {
      parameter += step;
      const double tried = negative_log_posterior(configs, sample);
      if (tried < least) {
        least = tried;
        break;
      }
      parameter -= step;
    }
  }
  factor_.clear();
  projections_.clear();
  std::ranges::fill(variance_, 1);
  for (const std::size_t config : std::exchange(added_, {})) add(config);
}

GaussianProcess::Prediction GaussianProcess::predict(std::span<const double> values) const {
  const Whitened whitened(factor_, values);
  Prediction prediction{.mean = std::vector<float>(variance_.size(), static_cast<float>(whitened.constant)),
                        .scale = std::sqrt(whitened.variance)};
  for (std::size_t i = 0; i < projections_.size(); ++i)
    add_multiple(prediction.mean, projections_[i], whitened.residuals[i]);
  return prediction;
}

}  // namespace teamtune::detail
