#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <teamtune/detail/shapes.hpp>
#include <teamtune/errors.hpp>
#include <vector>

namespace teamtune {
namespace detail {

/// Adds the words of an object, each of which may point to memory that it uses.
inline void add_words(std::vector<std::uintptr_t>& words, const void* object, std::size_t bytes) {
  const std::size_t known = words.size();
  words.resize(known + (bytes / sizeof(std::uintptr_t)));
  if (words.size() > known) std::memcpy(&words[known], object, (words.size() - known) * sizeof(std::uintptr_t));
}

struct SiteTerms;

/// A policy and a functor, behind which the rest of teamtune needs no Kokkos.
class Kernel : public TeamSizes {
 public:
  virtual ~Kernel() = default;

  /// Does not fence.
  virtual void launch(const std::string& label, const Shape& shape) const = 0;
  /// Adds its results, and what its functor holds.
  virtual void add_memory(SiteTerms& /*terms*/) const {}
};

struct LaunchParts {
  OwnPolicy policy;
  std::shared_ptr<const Kernel> kernel;
  std::function<void()> before{};
  std::function<void()> after{};
  /// Of those two.
  std::vector<std::uintptr_t> step_words{};
};

}  // namespace detail

/// A kernel and its needs, from `team_for`, `range_for`, `mdrange_for` or their reductions.
class Launch {
 public:
  Launch(const detail::OwnPolicy& policy, std::shared_ptr<const detail::Kernel> kernel)
      : parts_{policy, std::move(kernel)} {}

  /// Scratch at the config's level, sized with `shmem_size`. A config with no scratch gets none.
  Launch& scratch_per_team(std::size_t bytes) { return with_scratch(&TeamShape::scratch_per_team, bytes); }
  Launch& scratch_per_thread(std::size_t bytes) { return with_scratch(&TeamShape::scratch_per_thread, bytes); }
  /// Level 0 scratch that each team gets under every config, beside the above. AcquireTeamUniqueToken needs some.
  Launch& fixed_scratch(std::size_t bytes) { return with_scratch(&TeamShape::fixed_scratch, bytes); }

  /// Work that this config needs around each launch, such as zeroing a sum or a second pass. It is timed.
  template <class Step>
  Launch& before(Step step) {
    return with_step(parts_.before, std::move(step));
  }
  template <class Step>
  Launch& after(Step step) {
    return with_step(parts_.after, std::move(step));
  }

  /// Promises that neighbouring items of a range share no memory, so that the compiler may be forced to vectorise.
  Launch& simd_safe() {
    std::visit([](auto& policy) { policy.forms.is_simd_safe = true; }, parts_.policy);
    return *this;
  }

  const detail::LaunchParts& parts() const { return parts_; }
  detail::LaunchParts& parts() { return parts_; }

 private:
  template <class Step>
  Launch& with_step(std::function<void()>& place, Step step) {
    detail::add_words(parts_.step_words, &step, sizeof step);
    place = std::move(step);
    return *this;
  }

  Launch& with_scratch(std::size_t TeamShape::* part, std::size_t bytes) {
    auto* const teams = std::get_if<detail::Teams>(&parts_.policy);
    if (teams == nullptr) throw InputError("only a launch from team_for or team_reduce has scratch");
    teams->own.*part = bytes;
    return *this;
  }

  detail::LaunchParts parts_;
};

/// Builds the launch for a config, or throws Skip. It is called often and must not launch the kernel.
using LaunchFactory = std::function<Launch(const class Config&)>;

}  // namespace teamtune
