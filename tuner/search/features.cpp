#include "search/features.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <set>

namespace teamtune::detail {
namespace {

using Column = std::vector<std::optional<Value>>;

// Numbers are placed by rank, which suits lists that double and lists that add alike.
void add_feature(std::vector<Feature>& features, const Column& column) {
  std::map<std::optional<Value>, std::uint16_t> levels;
  for (const auto& value : column) levels.emplace(value, 0);
  if (levels.size() < 2 || levels.size() > UINT16_MAX) return;
  Feature feature;
  int numbers = 0;
  for (auto& [value, level] : levels) {
    level = static_cast<std::uint16_t>(feature.rank.size());
    const int unordered = value ? Feature::word : Feature::absent;
    feature.rank.push_back(value && value->is_number() ? numbers++ : unordered);
  }
  feature.steps = std::max(1, numbers - 1);
  for (const auto& value : column) feature.level.push_back(levels.at(value));
  features.push_back(std::move(feature));
}

// How often 2 divides a size decides how it fills warps and SIMD registers, apart from how large it is.
void add_evenness(std::vector<Feature>& features, const Column& column) {
  Column twos;
  std::set<double> odd_parts;
  for (const auto& value : column) {
    if (!value || !value->is_integer() || value->number() < 1) return;
    const auto size = static_cast<std::uint64_t>(value->number());
    twos.emplace_back(std::countr_zero(size));
    odd_parts.insert(static_cast<double>(size >> static_cast<unsigned>(std::countr_zero(size))));
  }
  if (odd_parts.size() > 2) add_feature(features, twos);
}

}  // namespace

Features describe_configs(const std::vector<const Candidate*>& configs, const Roles& roles) {
  std::map<std::string, Column> columns;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    for (const auto& [name, value] : configs[i]->config) {
      Column& column = columns[name];
      column.resize(configs.size());
      // AUTO lies where it resolved to.
      const Value* resolved = value.is_number() ? nullptr : configs[i]->facts.find("resolved_" + name);
      column[i] = resolved != nullptr ? *resolved : value;
    }
  }
  Features features{.all = {},
                    .handicap = std::vector<float>(configs.size()),
                    .doubt = std::vector<float>(configs.size()),
                    .departures = std::vector<float>(configs.size())};
  for (const auto& [name, column] : columns) add_feature(features.all, column);
  features.axes = features.all.size();
  for (const auto& [name, column] : columns) add_evenness(features.all, column);
  if (roles.block_axes.empty()) return features;

  Column blocks;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    double threads = 1;

    for (const auto& [axis, assumed] : roles.block_axes) {
      const auto value = columns.contains(axis) ? columns.at(axis)[i] : std::nullopt;
      const double size = configs[i]->config.number_or(axis, 0);
      if (size > 0 && size != configs.front()->config.number_or(axis, 0)) ++features.departures[i];
      threads *= (value && value->is_number() ? *value : assumed).number();
    }
    // Another form has none of those axes, and only sound blocks.
    if (configs[i]->config.find(roles.form_axis) != nullptr) threads = 2 * roles.fewest_threads;
    blocks.emplace_back(threads);
    const double shortfall = std::max(1.0, roles.fewest_threads) / std::max(1.0, threads);
    features.handicap[i] = static_cast<float>(std::log(std::max(1.0, shortfall)));
    // Most kernels do best with two to four times the fewest.
    features.doubt[i] = static_cast<float>(std::max(0.0, std::abs(std::log2(shortfall) + 1.5) - 0.5));
  }
  add_feature(features.all, blocks);
  return features;
}

}  // namespace teamtune::detail
