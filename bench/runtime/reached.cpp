#include "runtime/reached.hpp"

#include <utility>

#include "launch/policy_kind.hpp"
#include "platform/kernel_names.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

class CalledKernel final : public detail::Kernel {
 public:
  CalledKernel(const detail::SiteCall& call, SiteConfig config) : call_(call), config_(std::move(config)) {}

  int team_size(TeamSize which, const TeamShape& shape) const override {
    return call_.team_size(which, shape, config_);
  }
  void launch(const std::string& label, const detail::Shape& shape) const override {
    call_.launch(label, shape, config_);
  }

 private:
  const detail::SiteCall& call_;
  SiteConfig config_;
};

}  // namespace

detail::Site& Reached::labelled() {
  if (site_) return *site_;
  const detail::SiteCall& call = *call_;
  detail::Site& site = site_.emplace();
  site.label = call.label.empty() ? readable_name(call.unlabelled_name()) : as_utf8(call.label);
  site.kernel = call.key.kernel;
  site.is_instrumented = call.is_instrumented;
  site.is_labelled = !call.label.empty();
  site.is_reduction = call.is_reduction;
  site.source = call.source;
  site.scratch_level = call.scratch_level();
  call.add_options(site);
  site.launch_default = [&call, config = site.default_config()] { call.launch(call.label, {}, config); };
  site.launch_tuned = [&call](const detail::SiteAnswer& answer) {
    call.launch(call.label, answer.shape, answer.config);
  };
  return site;
}

detail::Site& Reached::site() {
  detail::Site& site = labelled();
  if (call_ == nullptr || std::exchange(has_policy_, true) || !call_->is_tunable) return site;
  site.launch_for = [&call = *call_](const SiteConfig& config) {
    return Launch(call.policy(config), std::make_shared<CalledKernel>(call, config));
  };
  site.policy = site_policy(site);
  return site;
}

detail::Site& Reached::with_memory() {
  detail::Site& described = site();
  if (call_ != nullptr && !std::exchange(has_memory_, true)) call_->add_memory(described, described.default_config());
  return described;
}

}  // namespace teamtune
