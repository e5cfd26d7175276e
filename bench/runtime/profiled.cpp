#include "runtime/profiled.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "platform/host.hpp"
#include "platform/launch_description.hpp"
#include "platform/process/counters.hpp"
#include "platform/process/next_launch.hpp"
#include "runtime/like_launches.hpp"
#include "runtime/reached.hpp"
#include "support/per_thread.hpp"

namespace teamtune {
namespace {

struct Described {
  std::string text;
  std::uint64_t id = 0;
  int rank = 1;
  SiteConfig default_config;
};

// Null when Kokkos has not loaded the tool.
counters::AnnounceLaunch* find_announcer() {
  void* const tool = ::dlopen(environment(counters::profiler_variable).c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return tool != nullptr ? reinterpret_cast<counters::AnnounceLaunch*>(::dlsym(tool, counters::announce_symbol))
                         : nullptr;
}

// A `configured` functor may reach another site before its own launch begins.
class Announcement {
 public:
  explicit Announcement(const counters::NextLaunch& launch) : earlier_(announce(&launch)) {}
  Announcement(const Announcement&) = delete;
  Announcement& operator=(const Announcement&) = delete;
  ~Announcement() { announce(earlier_); }

 private:
  static const counters::NextLaunch* announce(const counters::NextLaunch* launch) {
    static auto* const announcer = find_announcer();
    return announcer != nullptr ? announcer(launch) : nullptr;
  }

  const counters::NextLaunch* earlier_;
};

// These two go by the kernel's mangled types, which start with the policy's, as a launch in another execution space
// has no kind.
std::string_view policy_name(std::string_view types) {
  constexpr auto names = std::to_array<std::string_view>({"RangePolicy", "MDRangePolicy", "TeamPolicy"});
  return std::ranges::min(names, {}, [&](std::string_view name) { return types.find(name); });
}

int policy_rank(std::string_view types) {
  constexpr std::string_view before = "4RankILj";
  const std::size_t start = types.find(before);
  if (policy_name(types) != "MDRangePolicy" || start == std::string_view::npos) return 1;
  return std::clamp(types[start + before.size()] - '0', 1, detail::max_rank);
}

// Those that the caller has not left to Kokkos.
std::string written_choices(const Settings& own) {
  std::string text;
  for (const auto& [axis, value] : own) {
    const std::string word = value.text();
    if (word != "auto" && word != "none" && word != "static") text += fmt::format(" {}={}", axis, word);
  }
  return text;
}

Described describe_launch(const detail::SiteCall& call, bool is_tuned) {
  Reached reached(call);
  const detail::Site& site = reached.site();
  const std::string_view types = site.kernel->type.name();
  const LaunchDescription description{
      .policy = std::string(policy_name(types)) + (is_tuned ? " (tuned)" : written_choices(site.policy.own)),
      .file = site.source.file != nullptr ? site.source.file : site.kernel->file,
      .line = site.source.line,
      .stack = stack_of_launch(*site.kernel)};
  const std::string text = description.text();
  return {.text = text,
          .id = std::hash<std::string>()(text),
          .rank = policy_rank(types),
          .default_config = site.default_config()};
}

}  // namespace

bool is_profiled() {
  static const bool has_tool = !environment(counters::profiler_variable).empty();
  return has_tool;
}

void launch_profiled(const detail::SiteCall& call, const detail::SiteAnswer* answer) {
  const bool is_tuned = answer != nullptr && !std::holds_alternative<std::monostate>(answer->shape);
  detail::SiteKey at_any_size{.kernel = call.key.kernel, .sizes = {}, .details = call.key.details};
  at_any_size.add((2 * call.source.line) + (is_tuned ? 1 : 0));
  auto& known = of_this_thread<LikeLaunches<Described, false>>();
  const Described* described = known.find(call.label, at_any_size);
  if (described == nullptr) described = &known.add(call.label, at_any_size, describe_launch(call, is_tuned));

  const counters::NextLaunch launch{.label = call.label.c_str(),
                                    .description = described->text.c_str(),
                                    .description_id = described->id,
                                    .sizes = call.key.sizes,
                                    .rank = described->rank};
  const Announcement announcement(launch);
  if (answer != nullptr) return call.launch(call.label, answer->shape, answer->config);
  call.launch(call.label, {}, described->default_config);
}

}  // namespace teamtune
