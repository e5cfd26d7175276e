#pragma once

#include <string>
#include <teamtune/detail/pattern.hpp>
#include <teamtune/site.hpp>
#include <tuple>
#include <type_traits>

namespace teamtune::detail {

template <class Functor>
inline constexpr bool is_configured = false;
template <class Make>
inline constexpr bool is_configured<Configured<Make>> = true;

template <class Functor>
struct AsWritten {
  using type = Functor;
};
template <class Make>
struct AsWritten<Configured<Make>> {
  using type = Make;
};

/// A site's functor and results, to launch under any policy. It refers to the caller's arguments.
template <bool IsReduction, class Functor, class... Results>
struct Body {
  static constexpr bool is_reduction = IsReduction;
  static constexpr bool needs_config = is_configured<Functor>;

  /// Tables know a kernel by this type's name, which therefore has nothing of ours in it.
  template <class Policy>
  using Identity = void (*)(Policy*, typename AsWritten<Functor>::type*, Results*...);

  const Functor& given;
  std::tuple<Results&...> results;

  decltype(auto) functor([[maybe_unused]] const SiteConfig& config) const {
    if constexpr (needs_config) {
      return given.make(config);
    } else {
      return given;
    }
  }

  /// What a GPU's limits depend on.
  decltype(auto) result() const {
    if constexpr (!IsReduction) {
      return NoResult();
    } else if constexpr (sizeof...(Results) == 1) {
      return std::get<0>(results);
    } else {
      return OtherResults();
    }
  }

  template <class Policy>
  void launch(const std::string& label, const Policy& policy, const SiteConfig& config) const {
    if constexpr (IsReduction) {
      std::apply([&](auto&... each) { Kokkos::parallel_reduce(label, policy, functor(config), each...); }, results);
    } else {
      Kokkos::parallel_for(label, policy, functor(config));
    }
  }
};

template <class Functor, class... Results>
Body<true, Functor, Results...> reduction_body(const Functor& functor, std::tuple<Results&...> results) {
  return {functor, results};
}

}  // namespace teamtune::detail
