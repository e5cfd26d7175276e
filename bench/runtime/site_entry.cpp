// Where an application's launches come in.

#include "platform/host.hpp"
#include "platform/kernel_types.hpp"
#include "runtime/like_launches.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/site/entry.hpp"
#include "runtime/site_lookup.hpp"

namespace teamtune::detail {
namespace {

using Answers = LikeLaunches<SiteAnswer, true>;

// A site may be reached from a static destructor, which runs after the main thread's own have.
Answers& answers_of_this_thread() {
  thread_local Answers* answers = nullptr;
  struct Owner {
    ~Owner() { delete std::exchange(answers, nullptr); }
  };
  if (answers == nullptr) {
    answers = new Answers;
    thread_local const Owner owner;
  }
  return *answers;
}

[[gnu::noinline]] const SiteAnswer& first_answer(const SiteCall& call) {
  Reached reached(call);
  SiteAnswer answer = look_up_site(reached);
  return answers_of_this_thread().add(call.label, call.key, std::move(answer));
}

[[gnu::noinline]] void launch_under_tune(const SiteCall& call) {
  Reached reached(call);
  reach_site(reached);
}

}  // namespace

KernelType::KernelType(const std::type_info& types, std::size_t functor_bytes, const char* source_file)
    : type(types), bytes(functor_bytes), file(source_file) {
  register_kernel(*this);
  [[maybe_unused]] static const bool is_tracking = !environment(site_variable).empty() && track_views();
}

SiteMode site_mode() {
  static const SiteMode mode = [] {
    const bool has_table = !environment("TEAMTUNE_TABLE").empty();
    if (!environment(site_variable).empty()) return has_table ? SiteMode::checking : SiteMode::tuning;
    return has_table ? SiteMode::table : SiteMode::plain;
  }();
  return mode;
}

void launch_site(const SiteCall& call) {
  if (site_mode() >= SiteMode::tuning) return launch_under_tune(call);
  const SiteAnswer* answer = answers_of_this_thread().find(call.label, call.key);
  if (answer == nullptr) answer = &first_answer(call);
  call.launch(call.label, answer->shape, answer->config);
}

}  // namespace teamtune::detail
