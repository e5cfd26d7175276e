#pragma once

#include <string>
#include <teamtune/detail/copies.hpp>
#include <teamtune/detail/direct.hpp>
#include <teamtune/detail/reduction.hpp>
#include <teamtune/detail/site_label.hpp>
#include <teamtune/site.hpp>
#include <tuple>
#include <type_traits>
#include <typeinfo>

namespace teamtune::detail {

/// Stands for the result of a `parallel_for`.
struct NoResult {};
/// Stands for several results or none, with which Kokkos cannot be asked about a reduction's kernel.
struct OtherResults {};

template <class Policy>
inline constexpr bool is_tunable = std::is_same_v<typename Policy::execution_space, ExecutionSpace>;

/// The mangled name of a pointer to the policy's work tag; null when it has none.
template <class Policy>
const char* tag_of() {
  return std::is_void_v<typename Policy::work_tag> ? nullptr : typeid(typename Policy::work_tag*).name();
}

template <class Given>
struct AsWritten {
  using type = Given;
  using Functor = Given;
};
template <class Make>
struct AsWritten<Configured<Make>> {
  using type = Make;
  using Functor = std::decay_t<std::invoke_result_t<const Make&, const SiteConfig&>>;
};

/// Where a kernel stands decides which launches it is compiled for. One that is only asked about has none.
enum class Place : std::uint8_t { asked, workload, site, instrumented };

/// A functor and its results, to launch under any policy. A site's are references to the caller's arguments, and a
/// workload's are copies.
template <bool IsReduction, class Given, class... Results>
struct Body {
  using Written = AsWritten<std::decay_t<Given>>;
  using Functor = typename Written::Functor;

  static constexpr bool is_reduction = IsReduction;
  static constexpr bool needs_config = !std::is_same_v<Functor, std::decay_t<Given>>;
  static constexpr std::size_t result_count = sizeof...(Results);
  static constexpr Place place = std::is_reference_v<Given> ? Place::asked : Place::workload;
  static constexpr Copies copies = copy::all;

  /// Tables know a kernel by this type's name, which therefore has nothing of ours in it.
  template <class Policy>
  using Identity = void (*)(Policy*, typename Written::type*, std::remove_reference_t<Results>*...);

  Given given;
  std::tuple<Results...> results;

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

  /// `kernel` is the functor, or something that calls it. GCC has one budget for inlining in a source file, and copies
  /// of this would use up what the program's kernels need.
  template <class Policy, class SomeFunctor>
  [[gnu::noinline]] void launch(const std::string& label, const Policy& policy, const SomeFunctor& kernel) const {
    if constexpr (IsReduction) {
      std::apply([&](auto&... each) { Kokkos::parallel_reduce(label, direct(policy), kernel, each...); }, results);
    } else {
      Kokkos::parallel_for(label, direct(policy), kernel);
    }
  }
};

template <class SomeBody>
using ResultOf = std::remove_cv_t<std::remove_reference_t<decltype(std::declval<SomeBody>().result())>>;

template <class SomeBody>
struct AtSite : SomeBody {
  static constexpr Place place = Place::site;

  SourceLine source;
};
template <class SomeBody>
AtSite<SomeBody> at_site(const SomeBody& body, SourceLine source = {}) {
  return {body, source};
}

template <class Functor, class... Results>
Body<true, const Functor&, Results&...> reduction_body(const Functor& functor, std::tuple<Results&...> results) {
  return {functor, results};
}

/// What Kokkos tells its tools of such a launch without a label.
template <class Policy, class SomeBody>
[[gnu::cold]] std::string unlabelled_name() {
  const auto name_of = [](auto* functor) {
    using Functor = std::remove_pointer_t<decltype(functor)>;
    const std::string none;
    return std::string(Kokkos::Impl::ParallelConstructName<Functor, typename Policy::work_tag>(none).get());
  };
  using Functor = typename SomeBody::Functor;
#if KOKKOS_VERSION >= 40100
  if constexpr (SomeBody::is_reduction && SomeBody::result_count == 1) {
    return name_of(static_cast<WithReducer<Policy, Functor, ResultOf<SomeBody>>*>(nullptr));
  } else
#endif
    return name_of(static_cast<Functor*>(nullptr));
}

}  // namespace teamtune::detail
