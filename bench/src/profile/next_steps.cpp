#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <teamtune/escape.hpp>
#include <teamtune/text.hpp>
#include <teamtune/workload.hpp>

#include "profile/profile.hpp"

namespace teamtune {
namespace {

constexpr std::size_t most_sites = 5;
constexpr std::size_t most_sizes = 6;
constexpr double least_share_of_kernels = 0.02;

// Amdahl's bound.
std::string most_to_gain(double seconds, const Profile& profile) {
  if (profile.has_overlap()) return format_seconds(seconds) + " in all";
  const double share = seconds / profile.exit.seconds;
  return fmt::format("{} or {:.1f}% of the run, which can gain at most {:.2f}x", format_seconds(seconds), 100 * share,
                     1 / (1 - share));
}

std::string tune_line(const Profile& profile) {
  // Braces would be taken for axes.
  Settings literal;
  for (const std::string& name : placeholders(profile.command, {})) literal.set(name, "{{" + name + "}}");
  return "teamtune tune --out tuned -- " +
         printable(shell_text(literal.empty() ? profile.command : filled(profile.command, literal)));
}

void add_site_steps(const Profile& profile, std::vector<ProfileStep>& steps) {
  const double all_seconds = profile.gathered.kernel_seconds();
  for (const Spent& kernel : profile.gathered.kernels()) {
    if (steps.size() == most_sites || kernel.seconds <= least_share_of_kernels * all_seconds) break;
    if (kernel.kind == tally::Kind::scan || kernel.name.starts_with("Kokkos::") || kernel.name == tally::other_names)
      continue;
    steps.push_back({.why = fmt::format("Make {} a site: {}.", kernel.name, most_to_gain(kernel.seconds, profile)),
                     .line = fmt::format(
                         fmt::runtime(kernel.kind == tally::Kind::reduction
                                          ? "teamtune::parallel_reduce({}, policy, functor, result);"
                                          : "teamtune::parallel_for({}, policy, functor, teamtune::writes(output));"),
                         cpp_string(kernel.name))});
  }
  if (steps.empty()) return;
  const bool has_hooks = !profile.gathered.fact(tally::hooks_fact).empty();
  steps.push_back({.why = has_hooks
                              ? "Tune the sites. This Kokkos has the tuning hooks, so even with no edit this tunes "
                                "AUTO team policies and untiled MDRange policies."
                              : "Tune the sites. With a Kokkos built with -DKokkos_ENABLE_TUNING=ON, this would "
                                "tune AUTO team policies and untiled MDRange policies with no edit.",
                   .line = tune_line(profile)});
}

// The built-in workload for a collective, blocking or not, is its name in small letters. Empty when there is none.
std::string workload_for(const std::string& call) {
  std::string name = call.substr(std::string_view("MPI_").size());
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (name.starts_with('i')) name.erase(0, 1);
  return std::ranges::count(workloads(), name, &Workload::name) > 0 ? name : "";
}

void add_collective_steps(const Profile& profile, std::vector<ProfileStep>& steps) {
  struct Collective {
    std::string workload;
    std::int64_t ranks;
    std::set<std::int64_t> sizes{};
    double seconds = 0;
  };
  std::vector<Collective> collectives;
  for (const Spent& call : profile.gathered.calls()) {
    const std::string workload = workload_for(call.name);
    if (workload.empty() || call.second < 2 || call.first == 0) continue;
    auto found = std::ranges::find_if(
        collectives, [&](const Collective& known) { return known.workload == workload && known.ranks == call.second; });
    if (found == collectives.end()) found = collectives.insert(found, {.workload = workload, .ranks = call.second});
    if (found->sizes.size() == most_sizes) continue;
    // Reductions are tuned on whole doubles.
    const std::int64_t unit = workload.ends_with("reduce") ? sizeof(double) : 1;
    found->sizes.insert((call.first + unit - 1) / unit * unit);
    found->seconds += call.seconds;
  }
  std::ranges::stable_sort(collectives, std::greater<>(), &Collective::seconds);
  for (const Collective& collective : collectives) {
    steps.push_back({.why = fmt::format("Tune {} at this program's sizes: {}.", collective.workload,
                                        most_to_gain(collective.seconds, profile)),
                     .line = fmt::format("teamtune tune {} --ranks {} --axis bytes={}", collective.workload,
                                         collective.ranks, fmt::join(collective.sizes, ","))});
  }
}

}  // namespace

std::vector<ProfileStep> next_steps(const Profile& profile) {
  std::vector<ProfileStep> steps;
  add_site_steps(profile, steps);
  add_collective_steps(profile, steps);
  return steps;
}

}  // namespace teamtune
