#include "mpi/rules/faults.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "mpi/rules/format.hpp"
#include "platform/host.hpp"

namespace teamtune {
namespace {

// With these, glibc ends a rank that has written past a block as soon as it frees the block, and not in some later
// call. A sanitizer does the same, and must be loaded first.
void add_heap_checks(Variables& variables) {
  variables.insert(variables.end(), {{"MALLOC_CHECK_", "3"}, {"MALLOC_PERTURB_", "165"}});
  // Otherwise each large block would be fresh memory, which takes longer to get than to check.
  variables.insert(variables.end(), {{"MALLOC_MMAP_MAX_", "0"}, {"MALLOC_TRIM_THRESHOLD_", "2000000000"}});
  Dl_info libc{};
  if (::dlsym(RTLD_DEFAULT, "__asan_init") != nullptr ||
      ::dladdr(::dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc) == 0)
    return;
  // From glibc 2.34 on, the checks are in a library of their own. By its bare name, each program finds the one for its
  // own C library, which the launcher need not share with us.
  const auto checks = std::filesystem::path(libc.dli_fname).replace_filename("libc_malloc_debug.so.0");
  if (std::filesystem::exists(checks))
    variables.emplace_back("LD_PRELOAD", environment("LD_PRELOAD") + ' ' + checks.filename().string());
}

// Empty when there is none.
std::vector<Probe> first_fault(const std::vector<MpiRule>& rules, Prober& prober) {
  std::vector<Probe> probes;
  for (const MpiRule& rule : rules) {
    const std::vector<CallForm> forms = forms_of(rule.collective);
    for (std::size_t form = 0; form < forms.size(); ++form) {
      if (rule_format().governs(rule.collective, forms[form]))
        probes.push_back({.kind = Probe::Kind::check, .rule = rule, .form = form});
    }
  }
  // Small calls come first, so that a fault in one shows before the large ones have taken their time.
  std::ranges::stable_sort(probes, {}, [](const Probe& probe) { return probe.rule.to; });
  Variables variables = prober.load(rules);
  add_heap_checks(variables);
  const std::vector<Probe> answers = prober.ask_until_fault(probes, variables);
  Probe last = answers.back();
  if (last.fault.empty()) return {};
  if (answers.size() > probes.size()) {
    last.rule = probes.empty() ? rules.back() : probes.back().rule;
  } else {
    last.fault = fmt::format("it failed with {}: {}", forms_of(last.rule.collective).at(last.form).name, last.fault);
  }
  return {last};
}

}  // namespace

std::vector<Probe> faults_in(const std::vector<MpiRule>& rules, Prober& prober) {
  if (rules.empty()) return {};
  std::map<std::pair<std::string, std::string>, std::vector<MpiRule>> by_algorithm;
  for (const MpiRule& rule : joined(rules)) by_algorithm[{rule.collective, rule.algorithm_name()}].push_back(rule);
  std::vector<Probe> together = first_fault(joined(rules), prober);
  if (together.empty() || by_algorithm.size() == 1) return together;
  // A corrupt heap, or a collective that is made of others, may show in an innocent rule. So its algorithm runs alone,
  // and if that passes, each of the others.
  const MpiRule& suspect = together.front().rule;
  std::vector<Probe> alone =
      first_fault(by_algorithm.extract({suspect.collective, suspect.algorithm_name()}).mapped(), prober);
  if (!alone.empty()) return alone;
  for (const auto& [algorithm, its_rules] : by_algorithm)
    std::ranges::move(first_fault(its_rules, prober), std::back_inserter(alone));
  return alone.empty() ? together : alone;
}

bool strike_out(std::vector<MpiRule>& rules, const std::vector<Probe>& probes, RuleNotes& notes) {
  const std::size_t before = rules.size();
  for (const Probe& probe : probes) {
    if (probe.fault.empty()) continue;
    notes.insert(fmt::format("left out {}, since {}", to_text(probe.rule), probe.fault));
    std::erase_if(rules, [&](const MpiRule& rule) {
      return rule.collective == probe.rule.collective && rule.algorithm_name() == probe.rule.algorithm_name();
    });
  }
  return rules.size() < before;
}

}  // namespace teamtune
