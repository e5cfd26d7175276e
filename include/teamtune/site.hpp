#pragma once

// What a call of teamtune::parallel_for or parallel_reduce can say about its kernel. These follow the functor and any
// results, in any order. Include <teamtune/parallel.hpp>.

#include <array>
#include <string_view>
#include <teamtune/detail/shapes.hpp>
#include <teamtune/detail/site_config.hpp>
#include <teamtune/detail/term.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace teamtune {
namespace detail {

/// Tells these arguments from a reduction's results.
struct SiteOption {};

template <bool IsChecked, class... Views>
struct Writes : SiteOption {
  std::tuple<const Views&...> views;
};

struct Tolerance : SiteOption {
  double relative = 0;
  double absolute = 0;
};

template <class Number>
struct MadeOf : SiteOption {};

struct AnyScratchLevel : SiteOption {};

struct AnyTeamShape : SiteOption {};

struct SimdSafe : SiteOption {};

template <std::size_t Count>
struct Option : SiteOption {
  /// Each has the option's name.
  std::array<Term, Count> values;
};

template <class Make>
struct Configured {
  Make make;
};

}  // namespace detail

/// Memory that the kernel changes and that teamtune cannot find: an unmanaged View of your own, or a random pool behind
/// a pointer. Write this in the call itself: it keeps no copy.
template <class... Views>
detail::Writes<true, Views...> writes(const Views&... views) {
  return {{}, std::tie(views...)};
}

/// Views that it changes, but whose content does not matter afterwards. They are restored, and not compared.
template <class... Views>
detail::Writes<false, Views...> workspace(const Views&... views) {
  return {{}, std::tie(views...)};
}

/// A config may differ from your own policy by this share of each value, plus `absolute`.
inline detail::Tolerance tolerance(double relative, double absolute = 0) { return {{}, relative, absolute}; }

/// The structs among the outputs hold only numbers of this type, and so need not agree to the last bit.
template <class Number>
detail::MadeOf<Number> made_of() {
  static_assert(std::is_floating_point_v<Number>, "made_of takes float, double or long double");
  return {};
}

/// In place of the functor: `make` builds it from a SiteConfig, once for each launch.
template <class Make>
detail::Configured<Make> configured(Make make) {
  return {std::move(make)};
}

/// Promises that the kernel is right for every team size and vector length, so that any may be chosen.
/// `one_per_thread` implies it.
inline detail::AnyTeamShape any_team_shape() { return {}; }

/// Promises that neighbouring items of a range share no memory, so that the compiler may be forced to vectorise.
inline detail::SimdSafe simd_safe() { return {}; }

/// The policy's scratch may move to the other level. Needs a `configured` functor, which asks for `scratch_level()`.
inline detail::AnyScratchLevel any_scratch_level() { return {}; }

/// An axis of your own, for a `configured` functor to read. The values are numbers or words, and the first is the
/// default.
template <class First, class... Others>
detail::Option<1 + sizeof...(Others)> option(std::string_view name, const First& first, const Others&... others) {
  return {{}, {Term(name, first), Term(name, others)...}};
}

}  // namespace teamtune
