#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "output/profile/collectives.hpp"
#include "output/profile/profile.hpp"
#include "platform/process/tools.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

constexpr std::size_t most_names = 3;
constexpr double least_share_of_kernels = 0.02;
constexpr double least_share_of_run = 0.05;

// Amdahl's bound.
std::string most_to_gain(double seconds, const Profile& profile) {
  if (profile.has_overlap()) return format_seconds(seconds) + " in all";
  const double share = seconds / profile.exit.seconds;
  return fmt::format("{} or {:.1f}% of the run, which can gain at most {:.2f}x", format_seconds(seconds), 100 * share,
                     1 / (1 - share));
}

std::string command_to_paste(const Profile& profile) {
  // Braces would be taken for axes.
  Settings literal;
  for (const std::string& name : placeholders(profile.command, {})) literal.set(name, "{{" + name + "}}");
  return printable(shell_text(literal.empty() ? profile.command : filled(profile.command, literal)));
}

bool is_site(const Spent& kernel, const Profile& profile) {
  return std::ranges::any_of(profile.ways.of(kernel), [](const LaunchWay& way) { return !way.policy.empty(); });
}

// What there is to gain in the kernels that are sites, or in those that are not; empty if none matters.
std::string kernels_to_tune(const Profile& profile, bool are_sites) {
  const Unseen unseen = profile.gathered.unseen();
  const double all_seconds = profile.gathered.kernel_seconds() + (unseen.has_kernels() ? unseen.seconds : 0);
  std::vector<std::string> names;
  double seconds = 0;
  for (const Spent& kernel : profile.gathered.kernels()) {
    if (kernel.kind == counters::Kind::scan || kernel.name.starts_with("Kokkos::") ||
        kernel.name == counters::other_names || is_site(kernel, profile) != are_sites)
      continue;
    if (kernel.seconds > least_share_of_kernels * all_seconds) names.push_back(kernel.name);
    seconds += kernel.seconds;
  }
  if (names.empty()) return {};
  return fmt::format("above all {}: {}", in_a_list(names, "and", most_names), most_to_gain(seconds, profile));
}

void add_kernel_step(const Profile& profile, std::vector<ProfileStep>& steps) {
  const std::string kernels = kernels_to_tune(profile, false);
  if (kernels.empty()) return;
  steps.push_back(
      {.why = fmt::format("Instrument the program, to tune its kernels, {}.", kernels),
       .line = fmt::format("cmake -B build {} && cmake --build build",
                           printable(shell_text({"-DCMAKE_PROJECT_INCLUDE=" + instrument_script().string()})))});
}

void add_exchange_step(const Profile& profile, std::vector<ProfileStep>& steps) {
  // The calls of an exchange of messages, with those that start and complete their requests.
  const double seconds = profile.gathered.most_on_a_rank(
      [](const Counted& call) { return call.moves_message() && call.row.second > 1 && call.row.first > 0; },
      [](const Counted& call) { return call.row.seconds - call.late_seconds; });
  if (seconds < least_share_of_run * profile.exit.seconds) return;
  steps.push_back(
      {.why = fmt::format("Make each exchange of messages a site: {}.", most_to_gain(seconds, profile)),
       .line = "teamtune::ExchangeSite halo(\"halo\", comm, [&] { return teamtune::Exchange().step({messages}); });"});
}

// Without one, the ranks would all be on this node.
std::string launcher_option(const Profile& profile) {
  if (profile.gathered.nodes <= 1) return {};
  const CommandLine line = launch_line_of(profile.command);
  return " --launcher " + printable(shell_text({line.empty() ? "YOUR LAUNCH LINE" : shell_text(line)}));
}

void add_collective_steps(const Profile& profile, std::vector<ProfileStep>& steps) {
  std::vector<ProfiledCall> calls;
  for (const Spent& call : profile.gathered.exchanges(false)) {
    // One that stands out only for its waiting is no case for tuning.
    if (call.late_seconds < least_share_of_run * profile.exit.seconds ||
        call.cost_seconds >= 0.01 * profile.exit.seconds)
      calls.push_back({.name = call.name, .bytes = call.first, .ranks = call.second, .seconds = call.cost_seconds});
  }
  const auto collectives = collectives_among(std::move(calls));
  for (const ProfiledCollective& collective : collectives) {
    const std::string sizes = fmt::format(" --axis bytes={}", fmt::join(collective.sizes, ","));
    steps.push_back({.why = fmt::format("Tune {} at this program's sizes: {}.", collective.workload,
                                        most_to_gain(collective.seconds, profile)),
                     .line = fmt::format("teamtune tune {} --ranks {}{}{}", collective.workload, collective.ranks,
                                         collective.sizes.empty() ? "" : sizes, launcher_option(profile))});
  }
  if (collectives.empty()) return;
  steps.push_back({.why = "Or tune all of those at once, and run the program with the algorithms that win.",
                   .line = fmt::format("teamtune tune --profile {}{} --out tuned-mpi && teamtune run tuned-mpi -- {}",
                                       printable(shell_text({profile.folder})), launcher_option(profile),
                                       command_to_paste(profile))});
}

}  // namespace

std::vector<ProfileStep> next_steps(const Profile& profile) {
  std::vector<ProfileStep> steps;
  add_kernel_step(profile, steps);
  add_exchange_step(profile, steps);
  if (const std::string sites = kernels_to_tune(profile, true); !steps.empty() || !sites.empty()) {
    steps.push_back({.why = fmt::format("Tune the sites{}{}.", sites.empty() ? "" : ", ", sites),
                     .line = "teamtune tune --out tuned -- " + command_to_paste(profile)});
  }
  add_collective_steps(profile, steps);
  return steps;
}

}  // namespace teamtune
