#pragma once

#include <optional>

#include "platform/site.hpp"

namespace teamtune {

/// A launch that has come to us. Describing it takes microseconds, and so is left until that is needed.
class Reached {
 public:
  explicit Reached(const detail::SiteCall& call) : call_(&call) {}
  /// For an exchange.
  explicit Reached(detail::Site site) : site_(std::move(site)) {}
  Reached(const Reached&) = delete;
  Reached& operator=(const Reached&) = delete;
  ~Reached() = default;

  /// Null for an exchange.
  const detail::SiteCall* call() const { return call_; }
  /// With its label and options, but no policy yet. That asks a GPU about the kernel, and so loads it.
  detail::Site& labelled();
  /// Without its memory.
  detail::Site& site();
  /// With the results and the words of the functor.
  detail::Site& with_memory();

 private:
  const detail::SiteCall* call_ = nullptr;
  std::optional<detail::Site> site_;
  bool has_policy_ = false;
  bool has_memory_ = false;
};

}  // namespace teamtune
