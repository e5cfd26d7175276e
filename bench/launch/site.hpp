#pragma once

// What the kinds share in describing a site.

#include <algorithm>
#include <teamtune/config.hpp>
#include <teamtune/detail/site.hpp>

#include "launch/pasting.hpp"

namespace teamtune {

/// These sizes, and the work tag, since the kernels of one functor often share a label.
inline Settings site_problem(Settings sizes, const char* tag) {
  sizes.update(tag_fact(tag));
  return sizes;
}

/// Whether the config has other values than `own` on any of its axes.
inline bool departs_from(const Settings& own, const Settings& config) {
  return std::ranges::any_of(own,
                             [&](const auto& axis) { return config.text_or(axis.first, "") != axis.second.text(); });
}

/// The config's value for each of the site's options.
inline Settings options_in(const Config& config, const detail::Site& site) {
  Settings options;
  for (const Axis& axis : site.options) {
    for (const Value& value : axis.values) {
      if (value.text() == config.text(axis.name)) options.set(axis.name, value);
    }
  }
  return options;
}

}  // namespace teamtune
