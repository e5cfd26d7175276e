#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace teamtune::detail {

/// A kernel whose policy is tuned, and what goes around it.
template <class SomeKernel>
class PolicyLaunch {
 public:
  explicit PolicyLaunch(std::shared_ptr<const SomeKernel> kernel) : kernel_(std::move(kernel)) {}

  /// Work that this config needs around each launch, such as zeroing a sum or a second pass. It is timed.
  PolicyLaunch& before(std::function<void()> step) {
    before_ = std::move(step);
    return *this;
  }
  PolicyLaunch& after(std::function<void()> step) {
    after_ = std::move(step);
    return *this;
  }

  const SomeKernel& kernel() const { return *kernel_; }

  template <class Shape>
  void operator()(const std::string& label, const Shape& shape) const {
    if (before_) before_();
    kernel_->launch(label, shape);
    if (after_) after_();
  }

 private:
  std::shared_ptr<const SomeKernel> kernel_;
  std::function<void()> before_;
  std::function<void()> after_;
};

}  // namespace teamtune::detail
