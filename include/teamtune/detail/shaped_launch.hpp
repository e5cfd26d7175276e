#pragma once

#include <teamtune/detail/mdrange_policy.hpp>
#include <teamtune/detail/range_policy.hpp>
#include <teamtune/detail/team_policy.hpp>

namespace teamtune::detail {

/// Null when the shape is of another type. A standalone export has a type of its own for shapes, and an overload.
template <class Part, class... Parts>
const Part* shape_as(const std::variant<Parts...>& shape) {
  return std::get_if<Part>(&shape);
}

/// The one way from a shape to a launch. The shape must be one that the kernel is compiled for.
template <class Policy, class AnyShape, class SomeBody>
void launch_in_shape(const std::string& label, const Policy& policy, const AnyShape& shape, const SomeBody& body,
                     const SiteConfig& config) {
  constexpr Forms forms = forms_of<Policy, SomeBody>();
  const auto& functor = body.functor(config);
  const auto use = [&](const auto& shaped) { body.launch(label, shaped, functor); };
  if constexpr ((SomeBody::copies & copy::reshaped) == 0) {
  } else if constexpr (is_team_policy<Policy>) {
    if (const auto* teams = shape_as<TeamShape>(shape))
      return with_traits<SomeBody>(with_teams(policy, *teams), *teams, use);
  } else if constexpr (is_range_policy<Policy>) {
    if (const auto* range = shape_as<RangeShape>(shape))
      return with_shape<(forms.has_every_range ? SomeBody::copies : 0)>(policy, *range, use);
  } else {
    if (const auto* tile = shape_as<PerDimension>(shape)) return use(with_tile(policy, *tile));
  }
  if constexpr (forms.has_walk && (SomeBody::copies & copy::any_walk) != 0) {
    if (const auto* walk = shape_as<Walk>(shape); walk != nullptr && launch_walk(label, policy, *walk, body, functor))
      return;
  }
  if constexpr (forms.has_hint && (SomeBody::copies & copy::hinted) != 0) {
    if (shape_as<Hinted>(shape) != nullptr) return use(hinted(policy));
  }
  use(policy);
}

/// For a site's answer, which also serves leagues of a like size.
template <class Policy, class AnyShape, class SomeBody>
void launch_answer(const std::string& label, const Policy& policy, const AnyShape& shape, const SomeBody& body,
                   const SiteConfig& config, [[maybe_unused]] const PolicyOptions& options) {
  if constexpr (is_team_policy<Policy>) {
    if (const auto* tuned = shape_as<TeamShape>(shape)) {
      TeamShape teams = *tuned;
      teams.league_size = static_cast<int>(options.league_of(policy).teams(teams.team_size));
      return launch_in_shape(label, policy, AnyShape(teams), body, config);
    }
  }
  launch_in_shape(label, policy, shape, body, config);
}

}  // namespace teamtune::detail
