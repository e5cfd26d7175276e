#include "mpi/rules/faults.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "platform/host.hpp"

namespace teamtune {
namespace {

// With these, glibc ends a rank that has written past a block as soon as it frees the block, and not in some later
// call. A sanitizer does the same, and must be loaded first.
void add_heap_checks(Variables& variables) {
  variables.insert(variables.end(), {{"MALLOC_CHECK_", "3"}, {"MALLOC_PERTURB_", "165"}});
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

struct RuleFault {
  MpiRule rule;
  std::string reason;
};

std::optional<RuleFault> first_fault(const std::vector<MpiRule>& rules, const RuleFormat& format, Prober& prober) {
  std::vector<Probe> probes;
  std::vector<RuleFault> asked;
  for (const MpiRule& rule : rules) {
    const std::vector<CallForm> forms = forms_of(rule.collective);
    for (std::size_t form = 0; form < forms.size(); ++form) {
      if (!format.governs(rule.collective, forms[form])) continue;
      probes.push_back({.kind = Probe::Kind::check,
                        .collective = rule.collective,
                        .bytes = rule.from,
                        .upper_bytes = rule.to,
                        .form = form});
      asked.push_back({.rule = rule, .reason = fmt::format("it failed with {}: ", forms[form].name)});
    }
  }
  const auto file = prober.folder() / "rules";
  format.write(rules, file);
  Variables variables = format.variables(file);
  add_heap_checks(variables);
  const std::vector<ProbeAnswer> answers = prober.ask_until_fault(probes, variables);
  if (answers.back().fault.empty()) return std::nullopt;
  RuleFault fault =
      answers.size() > asked.size() ? RuleFault{.rule = rules.back(), .reason = ""} : asked[answers.size() - 1];
  fault.reason += answers.back().fault;
  return fault;
}

}  // namespace

std::vector<MpiRule> faulty_rules(const std::vector<MpiRule>& rules, const RuleFormat& format, Prober& prober,
                                  std::set<std::string>& notes) {
  std::vector<MpiRule> unchecked = joined(rules);
  const auto together = unchecked.empty() ? std::nullopt : first_fault(unchecked, format, prober);
  if (!together) return {};
  // A corrupt heap, or a collective that is made of others, may show in an innocent rule. So each algorithm runs alone.
  std::vector<RuleFault> faults;
  const auto is_like = [](const MpiRule& one) {
    return [one](const MpiRule& other) { return share_algorithm(one, other); };
  };
  if (std::ranges::all_of(unchecked, is_like(unchecked.front()))) unchecked.clear();
  while (!unchecked.empty()) {
    std::vector<MpiRule> alone;
    std::ranges::copy_if(unchecked, std::back_inserter(alone), is_like(unchecked.front()));
    std::erase_if(unchecked, is_like(alone.front()));
    if (const auto fault = first_fault(alone, format, prober)) faults.push_back(*fault);
  }
  if (faults.empty()) faults.push_back(*together);
  std::vector<MpiRule> faulty;
  for (const auto& [rule, reason] : faults) {
    notes.insert(fmt::format("left out {}, since {}", to_text(rule), reason));
    faulty.push_back(rule);
  }
  return faulty;
}

}  // namespace teamtune
