#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <teamtune/errors.hpp>
#include <teamtune/settings.hpp>
#include <type_traits>
#include <vector>

namespace teamtune {

/// Who takes a token from a UniqueToken pool.
enum class Holder { thread, team };

namespace detail {

/// How many threads and teams can run at once under some config.
struct Residency {
  double threads = 0;
  double teams = 0;
};

struct PoolRequest {
  Holder holder;
  double factor;
  std::size_t bytes_per_token;

  int size(const Residency& residency) const;
};

/// What a workload asked of its Config.
struct ConfigUse {
  std::set<std::string, std::less<>> axes;
  std::vector<PoolRequest> pools;
  std::optional<double> setup_seconds{};
};

}  // namespace detail

/// The config to build a launch for. An option that is not read for some config does not apply to it, and its
/// values are not measured apart there.
class Config {
 public:
  Config(Settings values, std::optional<detail::Residency> residency)
      : values_(std::move(values)), residency_(residency) {}

  std::int64_t size(std::string_view axis) const { return static_cast<std::int64_t>(number(axis)); }
  /// A size as an int with room to spare; a larger one skips the config.
  int small_size(std::string_view axis) const;
  double number(std::string_view axis) const { return read(axis).number(); }
  std::string text(std::string_view axis) const { return read(axis).text(); }

  /// The vector lanes that each thread really has: 1 under AUTO, and always 1 on a CPU.
  int vector_length() const;

  /// 0 or 1, for `team_scratch` and `thread_scratch`; -1 when the config has no scratch.
  int scratch_level() const;

  /// The size to give a UniqueToken, where each token comes with `bytes_per_token` of the workload's state.
  /// It is 1 in the dry pass that asks Kokkos what is legal, which launches nothing.
  int token_pool_size(Holder holder, std::size_t bytes_per_token) const;

  /// Says that this config needs work done once before its first launch, and how long that took. It is not in the
  /// launch's time. teamtune reports after how many launches it has paid for itself.
  void needs_setup(double seconds) const { use_.setup_seconds = seconds; }

  /// Calls `build` with the value of `axis` as a compile-time constant, one of `First, Rest...`.
  /// The return type is spelt out because Intel's SYCL compiler crashes when it deduces one through the recursion.
  template <int First, int... Rest, class Build>
  auto with_constant(std::string_view axis, const Build& build) const
      -> std::decay_t<decltype(build(std::integral_constant<int, First>()))> {
    if (number(axis) == First) return build(std::integral_constant<int, First>());
    if constexpr (sizeof...(Rest) > 0) {
      return with_constant<Rest...>(axis, build);
    } else {
      throw Skip("the kernel is not compiled for " + std::string(axis) + "=" + text(axis));
    }
  }

  const detail::ConfigUse& use() const { return use_; }

 private:
  const Value& read(std::string_view axis) const;

  Settings values_;
  std::optional<detail::Residency> residency_;
  mutable detail::ConfigUse use_;
};

}  // namespace teamtune
