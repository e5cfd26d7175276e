#include "runtime/site_lookup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>
#include <teamtune/detail/apply.hpp>

#include "journal/roles.hpp"
#include "launch/team/resolve.hpp"
#include "platform/kernel_types.hpp"
#include "runtime/site_names.hpp"
#include "runtime/sizes.hpp"
#include "support/warn.hpp"
#include "table/table_answers.hpp"
#include "verify/freedom.hpp"

namespace teamtune {
namespace {

// Throws Skip with the reason when the choice has none for this launch.
detail::SiteAnswer answer_from(const Choice& choice, const detail::Site& site) {
  Settings options = site.default_config().options();
  for (const Axis& axis : site.options) {
    const Value* tuned = choice.config.find(axis.name);
    if (tuned == nullptr) continue;
    if (std::ranges::count(axis.values, *tuned) == 0)
      throw Skip(fmt::format("its entry has {}={}, which the site does not offer", axis.name, tuned->text()));
    options.set(axis.name, *tuned);
  }
  Settings tuned_problem = choice.problem;
  Settings problem = site.policy.problem;
  for (Settings* each : {&tuned_problem, &problem}) each->erase(kernel_axis);
  const double factor = size_factor(tuned_problem, problem).value_or(1);
  const SiteConfig config(options, shape_of(choice.config).scratch_level);
  return {.shape = shape_from(choice, site.launch_for(config), factor < shared_size_factor),
          .config = config,
          .choice = &choice};
}

bool is_in_program(const KernelFacts& kernel) {
  const auto name = identity_hash(std::string(kernel.name.value_or("")));
  const auto family = identity_hash(std::string(kernel.family.value_or("")));
  return name && family && detail::has_kernel(*name, *family);
}

// Of the kernels that have entries under this label. Hundreds may share one, and each may ask.
const KernelSet& kernels_that_are_gone(const std::string& label) {
  const std::vector<KernelFacts>& kernels = table().answers().kernels_of(label);
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::map<const void*, KernelSet>;
  const std::scoped_lock lock(mutex);
  const auto [gone, is_new] = known.try_emplace(&kernels, KernelSet{.key = "gone", .kernels = {}});
  if (is_new) std::ranges::remove_copy_if(kernels, std::back_inserter(gone->second.kernels), is_in_program);
  return gone->second;
}

// For a launch that none of its kernel's entries fits: why the nearest that is for no other kernel of the program does
// not count. Empty when there is none.
std::string why_outdated(const detail::Site& site, const Settings& problem) {
  const KernelSet& gone = kernels_that_are_gone(site.label);
  if (gone.kernels.empty()) return {};
  // A library that was loaded since may have it.
  const auto is_still_gone = [](const Choice& entry) {
    return !is_in_program(
        {.name = entry.facts.text_or(kernel_fact, ""), .family = entry.facts.text_or(kernel_family_fact, "")});
  };
  const Choice& entry = table().answers().find(site.label, problem, is_still_gone, &gone);
  return entry.match == Match::fallback ? "" : why_not_for(site, entry.config, entry.default_config, entry.facts);
}

}  // namespace

std::string why_not_for(const detail::Site& site, const Settings& config, const Settings& default_config,
                        const Settings& facts) {
  const Value* kernel = facts.find(kernel_fact);
  const KernelIdentity& identity = identity_of(*site.kernel);
  if (kernel != nullptr && kernel->text() != identity.name) return "its entry was made for another kernel";
  if (facts.text_or(kernel_family_fact, identity.family) != identity.family)
    return "its entry may be for another kernel: its functor has changed, or the lambdas beside it have";
  if (departs_from(site.policy.own, default_config))
    return fmt::format("its entry was made against {}, and it has {}", default_config.text(), site.policy.own.text());
  const detail::Departure departure = site.policy.departure(config);
  if (departure.changes_team && kernel == nullptr)
    return "its entry changes the team shape, and comes from an earlier teamtune, which did not prove that";
  if (departure.needs != detail::Opening::none) {
    const OpeningWords words = words_for(departure.needs);
    const Value* build = facts.find(only_build_fact);
    if (build == nullptr) return fmt::format("its entry {}, and the site does not say {}", words.change, words.at_site);
    if (build->text() != build_identity(site))
      return fmt::format("its entry comes from {} on another build", words.flag);
  }
  return why_forbidden(site, departure, false);
}

detail::SiteAnswer look_up_site(Reached& reached) {
  const detail::Site& site = reached.labelled();
  detail::SiteAnswer answer{.shape = {}, .config = site.default_config()};
  // Most kernels of an instrumented program have no entry, and need none.
  if (site.is_instrumented && !table().has(site.label)) return answer;
  reached.site();
  if (site.policy.kind == nullptr || has_no_work(site.policy.problem)) return answer;
  Settings problem = site.policy.problem;
  problem.erase(kernel_axis);
  if (site.is_instrumented && !table().has(site.label, problem)) return answer;
  std::string first_obstacle;
  const auto applies = [&](const Choice& entry) {
    try {
      // What a reduction may get depends on its results.
      if (!entry.is_default && reached.call()->is_reduction) reached.with_memory();
      if (const std::string why = why_not_for(site, entry.config, entry.default_config, entry.facts); !why.empty())
        throw Skip(why);
      if (!entry.is_default) answer = answer_from(entry, site);
      return true;
    } catch (const Skip& obstacle) {
      if (first_obstacle.empty()) first_obstacle = obstacle.what();
      return false;
    }
  };
  const KernelIdentity& identity = identity_of(*site.kernel);
  const KernelSet own = KernelSet::fitting(identity.name, identity.family);
  const Choice& choice = table().answers().find(site.label, problem, applies, &own);
  if (choice.match == Match::fallback && first_obstacle.empty()) first_obstacle = why_outdated(site, problem);
  const bool has_nothing_to_say =
      first_obstacle.empty() && choice.tuned_on.empty() && (choice.config.empty() || site.is_instrumented);
  if (choice.match != Match::fallback || has_nothing_to_say) return answer;
  if (first_obstacle.empty() && !choice.tuned_on.empty()) {
    warn_once(fmt::format("the table was tuned for {}, so sites run as they are written here", choice.tuned_on),
              Speakers::first_nodes);
  } else {
    warn_once(fmt::format("site '{}' runs as it is written, since {}; tune it again", site.label,
                          first_obstacle.empty() ? "its entries are for other kernels or sizes" : first_obstacle));
  }
  return answer;
}

}  // namespace teamtune
