#include "search/gaussian_process.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace teamtune::detail {
namespace {

// Timing noise, and whatever else no feature explains, as a share of the variance.
constexpr double unexplained = 0.01;
// Any change of value costs this much covariance, as a share of the change from one end of an axis to the other.
constexpr double roughness = 0.2;
// How far the data may pull each parameter, as a standard deviation.
constexpr double prior_width = 1.2;
// Before any data, the two ends of an axis have a correlation of about a half, and the product outweighs the mean.
constexpr double prior_rate = -0.8;
constexpr double prior_blend = -0.4;
// How far values usually scatter, and as how many values that belief counts.
constexpr double usual_scale = 0.55;
constexpr double usual_weight = 2;

std::vector<double> solve(const std::vector<std::vector<double>>& factor, std::vector<double> right) {
  for (std::size_t i = 0; i < factor.size(); ++i) {
    right[i] =
        (right[i] - std::inner_product(factor[i].begin(), factor[i].end() - 1, right.begin(), 0.0)) / factor[i].back();
  }
  return right;
}

// Adds a row to a Cholesky factor, given the new point's covariance with the earlier ones and itself.
void extend(std::vector<std::vector<double>>& factor, std::vector<double> covariance) {
  const double own = covariance.back();
  covariance.pop_back();
  std::vector<double> row = solve(factor, std::move(covariance));
  row.push_back(std::sqrt(
      std::max(unexplained, own + unexplained - std::inner_product(row.begin(), row.end(), row.begin(), 0.0))));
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
    variance = std::inner_product(residuals.begin(), residuals.end(), residuals.begin(),
                                  usual_weight * usual_scale * usual_scale) /
               (static_cast<double>(values.size()) + usual_weight);
  }

  std::vector<double> residuals;
  double constant;
  double variance;
};

// Four rows at a time, since the loop is bound by its loads and stores of the sum.
void add_rows(std::vector<float>& sum, const std::vector<std::vector<float>>& rows, std::span<const double> factors,
              double sign) {
  const auto weight = [&](std::size_t row) { return static_cast<float>(sign * factors[row]); };
  std::size_t row = 0;
  for (; row + 4 <= rows.size(); row += 4) {
    const std::array weights{weight(row), weight(row + 1), weight(row + 2), weight(row + 3)};
    const std::array from{rows[row].data(), rows[row + 1].data(), rows[row + 2].data(), rows[row + 3].data()};
    for (std::size_t i = 0; i < sum.size(); ++i)
      sum[i] +=
          (weights[0] * from[0][i]) + (weights[1] * from[1][i]) + (weights[2] * from[2][i]) + (weights[3] * from[3][i]);
  }
  for (; row < rows.size(); ++row) {
    const float last = weight(row);
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += last * rows[row][i];
  }
}

}  // namespace

GaussianProcess::GaussianProcess(const Features& features, std::vector<Trend> trends)
    : features_(features),
      expected_(features.handicap.size()),
      parameters_(features.all.size() + 1),
      decays_(features.all.size()) {
  for (Trend& trend : trends) {
    if (std::ranges::adjacent_find(trend.shape, std::not_equal_to()) == trend.shape.end()) continue;
    for (std::size_t i = 0; i < expected_.size(); ++i) {
      expected_[i] += static_cast<float>(trend.factor) * trend.shape[i];
      trend.shape[i] *= static_cast<float>(trend.deviation / usual_scale);
    }
    shapes_.push_back(std::move(trend.shape));
  }
  apply_parameters();
  forget();
}

void GaussianProcess::forget() {
  factor_.clear();
  projections_.clear();
  variance_.assign(expected_.size(), 1);
  for (const std::vector<float>& shape : shapes_) {
    for (std::size_t i = 0; i < shape.size(); ++i) variance_[i] += shape[i] * shape[i];
  }
}

void GaussianProcess::apply_parameters() {
  for (std::size_t f = 0; f < decays_.size(); ++f) {
    const double rate = std::exp(prior_rate + parameters_[f]);
    const int steps = features_.all[f].steps;
    decays_[f].assign(1, 1);
    for (int step = 1; step <= steps; ++step)
      decays_[f].push_back(static_cast<float>(std::exp(-rate * (roughness + (static_cast<double>(step) / steps)))));
  }
  blend_ = static_cast<float>(decays_.empty() ? 0 : 1 / (1 + std::exp(-prior_blend - parameters_.back())));
}

std::vector<float> GaussianProcess::covariance(std::size_t config, std::span<const std::size_t> others) const {
  const std::size_t count = others.empty() ? expected_.size() : others.size();
  const auto other = [&](std::size_t i) { return others.empty() ? i : others[i]; };
  std::vector<float> product(count, 1);
  std::vector<float> sum(count, 0);
  std::vector<float> by_level;
  for (std::size_t f = 0; f < features_.all.size(); ++f) {
    const Feature& feature = features_.all[f];
    const int own = feature.rank[feature.level[config]];
    by_level.clear();
    for (const int rank : feature.rank)
      by_level.push_back(decays_[f][own < 0 || rank < 0 ? feature.steps : std::abs(own - rank)]);
    by_level[feature.level[config]] = 1;
    for (std::size_t i = 0; i < count; ++i) {
      const float correlation = by_level[feature.level[other(i)]];
      product[i] *= correlation;
      sum[i] += correlation;
    }
  }
  const float share = blend_ / std::max(1.0F, static_cast<float>(features_.all.size()));
  for (std::size_t i = 0; i < count; ++i) product[i] = ((1 - blend_) * product[i]) + (share * sum[i]);
  for (const std::vector<float>& shape : shapes_) {
    const float own = shape[config];
    for (std::size_t i = 0; i < count; ++i) product[i] += own * shape[other(i)];
  }
  return product;
}

void GaussianProcess::add(std::size_t config) {
  added_.push_back(config);
  std::vector<float> projection = covariance(config, {});
  std::vector<double> to_added(added_.size());
  std::ranges::transform(added_, to_added.begin(), [&](std::size_t other) { return projection[other]; });
  extend(factor_, std::move(to_added));
  add_rows(projection, projections_, factor_.back(), -1);
  const auto inverse = static_cast<float>(1 / factor_.back().back());
  for (std::size_t i = 0; i < projection.size(); ++i) {
    projection[i] *= inverse;
    variance_[i] = std::max(0.0F, variance_[i] - (projection[i] * projection[i]));
  }
  projections_.push_back(std::move(projection));
}

std::vector<double> GaussianProcess::unexpected(std::span<const double> values, double weight) const {
  std::vector<double> rest(values.begin(), values.end());
  for (std::size_t i = 0; i < rest.size(); ++i) rest[i] -= weight * expected_[added_[i]];
  return rest;
}

double GaussianProcess::negative_log_posterior(std::span<const double> values) const {
  Triangle factor;
  double result = std::inner_product(parameters_.begin(), parameters_.end(), parameters_.begin(), 0.0) /
                  (2 * prior_width * prior_width);
  for (std::size_t i = 0; i < added_.size(); ++i) {
    const std::vector<float> row = covariance(added_[i], std::span(added_).first(i + 1));
    extend(factor, {row.begin(), row.end()});
    result += std::log(factor.back().back());
  }
  return result +
         ((static_cast<double>(values.size()) + usual_weight) / 2 * std::log(Whitened(factor, values).variance));
}

void GaussianProcess::fit(std::span<const double> values) {
  const std::vector<double> rest = unexpected(values, 1);
  double least = negative_log_posterior(rest);
  for (double& parameter : parameters_) {
    for (const double step : {0.7, -0.7}) {
      parameter += step;
      apply_parameters();
      const double tried = negative_log_posterior(rest);
      if (tried < least) {
        least = tried;
        break;
      }
      parameter -= step;
    }
  }
  apply_parameters();
  forget();
  for (const std::size_t config : std::exchange(added_, {})) add(config);
}

GaussianProcess::Prediction GaussianProcess::predict(std::span<const double> values, double weight) const {
  const Whitened whitened(factor_, unexpected(values, weight));
  Prediction prediction{.mean = expected_, .scale = std::sqrt(whitened.variance)};
  for (float& mean : prediction.mean)
    mean = (static_cast<float>(weight) * mean) + static_cast<float>(whitened.constant);
  add_rows(prediction.mean, projections_, whitened.residuals, 1);
  return prediction;
}

}  // namespace teamtune::detail
