#include "run/supervisor/program_proof.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "platform/clock.hpp"
#include "run/supervisor/culprits.hpp"
#include "runtime/site/step.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "table/entries.hpp"
#include "table/facts.hpp"
#include "table/faults.hpp"

namespace teamtune {
namespace {

constexpr const char* judged_by_time = "time";
constexpr double least_speedup = 1 / (1 + tie_margin);

// What whole runs have shown of some winners.
struct Trialled {
  ProgramProof proof;
  std::string difference{};
  std::string slowdown{};
};

std::string command_text(const Request& request) { return printable(shell_text(request.application)); }

std::string judged_by(const Request& request) {
  return request.any_results ? "nothing" : "results " + request.result_from;
}

std::set<std::string> problems_of(const Winners& winners) {
  std::set<std::string> keys;
  for (const Winner& winner : winners) keys.insert(winner.id.key());
  return keys;
}

// A problem has one winner at most.
void remove_from(Winners& winners, const std::set<std::string>& problems) {
  std::erase_if(winners, [&](const Winner& winner) { return problems.contains(winner.id.key()); });
}

// The winners that tuning has just found.
class NewWinners {
 public:
  NewWinners(const Request& request, Program& program, SiteRuns& runs, JournalWriter& journal)
      : request_(request), program_(program), runs_(runs), journal_(journal) {}

  Winners check_kernels(Reorderings& reorderings) {
    // Each costs a round of runs. After that the default takes a wrong winner's place.
    constexpr int most_replacements = 2;
    for (int replacements = 0;;) {
      Winners winners = candidates();
      const auto faults = check(winners, reorderings);
      if (!faults) continue;
      bool tunes_again = false;
      const bool may_replace = replacements++ < most_replacements && runs_.has_time_to_tune();
      std::set<std::string> faulty;
      for (const KernelFault& fault : *faults) {
        faulty.insert(fault.winner.id.key());
        if (may_replace && fault.launch > 0) {
          runs_.tune_again_without(fault);
          tunes_again = true;
        } else {
          journal_.left_out(fault.winner.id, {.config = fault.winner.config, .reason = fault.reason});
        }
      }
      remove_from(winners, faulty);
      if (!tunes_again) return winners;
      runs_.tune();
    }
  }

  std::map<std::string, std::string> faults_on(const std::set<std::string>& problems,
                                               const std::set<std::string>& suspects) {
    for (Reorderings reorderings;;) {
      Winners winners = candidates();
      std::erase_if(winners, [&](const Winner& winner) { return !problems.contains(winner.id.key()); });
      const auto faults = check(winners, reorderings);
      if (!faults) continue;
      std::map<std::string, std::string> reasons;
      for (const KernelFault& fault : *faults) reasons[fault.winner.id.key()] = fault.reason;
      std::erase_if(winners, [&](const Winner& winner) {
        return reasons.contains(winner.id.key()) || !suspects.contains(winner.id.key());
      });
      prove(winners, reorderings,
            [&](const Winner& winner, const LeftOut& fault) { reasons[winner.id.key()] = fault.reason; });
      return reasons;
    }
  }

  ProgramProof prove(const Winners& winners, const Reorderings& reorderings,
                     std::function<void(const Winner&, const LeftOut&)> blame) const {
    return prove_program(request_, program_, journal_.state(),
                         {.winners = winners,
                          .reorderings = reorderings,
                          .write_table_with = [this](const Winners& some) { write_table_with(some); },
                          .blame = std::move(blame)});
  }

 private:
  // The table as it would be if just these of the checked winners were proved.
  void write_table_with(const Winners& winners) const {
    const Journal& journal = journal_.state();
    const std::set<std::string> chosen = problems_of(winners);
    const auto proved = [&](const ProblemRecord& record) {
      if (!candidates_.contains(record.id.key())) return make_entry(journal, record);
      auto entry = make_entry(journal.machine(record.id.machine), record);
      return chosen.contains(record.id.key()) ? entry : without_winner(*entry, record, "");
    };
    replace_file(program_.table_file(),
                 [&](std::ostream& out) { write_table(out, table_entries(journal, proved), {}); });
  }

  std::optional<std::vector<KernelFault>> check(const Winners& winners, Reorderings& reorderings) {
    candidates_ = problems_of(winners);
    write_table_with(winners);
    return runs_.check(winners, reorderings);
  }

  bool is_candidate(const ProblemRecord& record, const Settings& config, bool is_met) const {
    if (config == record.default_config || !record.abandoned.empty()) return false;
    if (const auto fault = record.left_out.find(config.key()); fault != record.left_out.end()) {
      if (fault->second.command != command_text(request_) || fault->second.judged_by == judged_by(request_))
        return false;
    }
    // One that another command has proved answers this program's launches too.
    return record.proved.contains(config.key()) || is_met;
  }

  Winners candidates() const {
    const Journal& journal = journal_.state();
    std::set<std::string> reached;
    std::set<std::string> met;
    for (const SiteEvent& event : runs_.events()) {
      reached.insert(event.id.workload);
      if (event.kind == SiteEvent::Kind::met) met.insert(event.id.key());
    }
    Winners winners;
    for (const ProblemRecord& record : journal.problems()) {
      if (!journal.machines_of_last_command().contains(record.id.machine) || !reached.contains(record.id.workload))
        continue;
      const auto entry = make_entry(journal.machine(record.id.machine), record);
      if (entry && is_candidate(record, entry->best.config, met.contains(record.id.key())))
        winners.push_back({record.id, entry->best.config});
    }
    return winners;
  }

  const Request& request_;
  Program& program_;
  SiteRuns& runs_;
  JournalWriter& journal_;
  /// The problems whose winners were last checked.
  std::set<std::string> candidates_;
};

class Prover {
 public:
  Prover(const Request& request, Program& program, const Journal& journal, TableOnTrial table)
      : request_(request), program_(program), journal_(journal), table_(std::move(table)) {}

  ProgramProof prove() {
    Winners winners = table_.winners;
    while (!winners.empty()) {
      fmt::print(stderr, "{}running the whole program with the table and without\n", site_progress_prefix);
      Trialled all = run_in_turns(winners);
      if (all.difference.empty() && all.slowdown.empty()) return std::move(all.proof);
      const bool differs = !all.difference.empty();
      const std::string& fault = differs ? all.difference : all.slowdown;
      std::vector<std::pair<Winner, std::string>> culprits =
          differs ? find_culprits<Winner>(winners, fault, [&](const Winners& some) { return run_with(some).second; })
                  : find_slow_ones(winners, fault);
      // Results that differ only at times cannot be pinned on one winner, and so none is trusted.
      if (culprits.empty()) {
        for (const Winner& winner : winners) culprits.emplace_back(winner, fault);
      }
      std::set<std::string> blamed;
      for (const auto& [winner, found] : culprits) {
        table_.blame(
            winner,
            {.config = winner.config,
             .reason = differs ? fmt::format("when the program ran with it, {}; {}", found, how_to_accept) : found,
             .command = command_text(request_),
             .judged_by = differs ? judged_by(request_) : judged_by_time});
        blamed.insert(winner.id.key());
      }
      remove_from(winners, blamed);
    }
    ProgramProof proof = blank_proof({});
    proof.default_seconds = {program_.seconds()};
    return proof;
  }

 private:
  // Whole runs cannot show what one of very many small kernels does, and each try takes a dozen or more of them. So
  // such winners stand or fall in a few groups.
  std::vector<Winners> suspects_among(const Winners& winners) const {
    constexpr std::size_t few_winners = 32;
    constexpr std::size_t groups = 8;
    const auto share_of = [&](const Winner& winner) {
      const ProblemRecord* record = journal_.find(winner.id);
      return record == nullptr || record->confirmation.empty()
                 ? 1
                 : record->confirmation.front().facts.number_or(share_fact, 1);
    };
    std::vector<double> shares(winners.size());
    std::ranges::transform(winners, shares.begin(), share_of);
    std::ranges::sort(shares, std::greater<>());
    std::vector<Winners> suspects;
    Winners small;
    for (const Winner& winner : winners) {
      const bool is_small =
          winners.size() > few_winners && share_of(winner) <= std::max(tie_margin, shares[few_winners]);
      (is_small ? small : suspects.emplace_back()).push_back(winner);
    }
    const std::size_t group_size = (small.size() + groups - 1) / groups;
    for (std::size_t i = 0; i < small.size(); ++i)
      (i % group_size == 0 ? suspects.emplace_back() : suspects.back()).push_back(small[i]);
    return suspects;
  }

  std::vector<std::pair<Winner, std::string>> find_slow_ones(const Winners& winners, const std::string& slowdown) {
    const auto slowdown_with = [&](const std::vector<Winners>& suspects) {
      Winners some;
      for (const Winners& group : suspects) some.insert(some.end(), group.begin(), group.end());
      return run_in_turns(some).slowdown;
    };
    std::vector<std::pair<Winner, std::string>> culprits;
    for (const auto& [group, found] : find_culprits<Winners>(suspects_among(winners), slowdown, slowdown_with)) {
      const std::string together =
          group.size() > 1 ? fmt::format("; {} small winners were tried together, and this was one", group.size()) : "";
      for (const Winner& winner : group) culprits.emplace_back(winner, found + together);
    }
    return culprits;
  }

  // The run's time, and how it differs from a plain one.
  std::pair<RunTimes, std::string> run_with(const Winners& winners) {
    if (winners != written_) table_.write_table_with(written_ = winners);
    auto reorders = Leeway::Reorders::none;
    for (const Winner& winner : winners) reorders = std::max(reorders, table_.reorderings[winner.id.workload]);
    const ProgramRun run = program_.run_with_table();
    return {run.times.value_or(RunTimes()), program_.difference(run, reorders)};
  }

  ProgramProof blank_proof(const Winners& winners) const {
    return {.machine = journal_.machine_of_last_command(),
            .command = command_text(request_),
            .compared = program_.compared(),
            .winners = winners};
  }

  // It stops once a gain or a loss is certain, and goes on longest to make sure of a likely loss.
  bool has_enough(const ProgramProof& proof, double spent) const {
    const std::size_t rounds = proof.seconds.size();
    const double round_seconds = spent / static_cast<double>(rounds);
    if (rounds < 2) return false;
    if (seconds_now() + (1.5 * round_seconds) > program_.end_of_budget()) return true;
    // The risk is low, since this looks after every round.
    constexpr double risk = 0.005;
    if (rounds >= 3 && (is_faster(proof.speedup(), {.risk = risk}) ||
                        is_slower(proof.speedup(), {.risk = risk, .margin = tie_margin})))
      return true;
    const Ratio gain = proof.speedup().interval();
    if (gain.value < least_speedup && gain.high > least_speedup) return rounds >= 40 || (rounds >= 6 && spent > 60);
    if (request_.quick) return rounds >= 5 || spent > 1;
    constexpr double narrow_interval = 1.04;
    return rounds >= 20 || (rounds >= 3 && spent > 10) || (rounds >= 7 && gain.high < narrow_interval * gain.low);
  }

  Trialled run_in_turns(const Winners& winners) {
    Trialled found{.proof = blank_proof(winners)};
    ProgramProof& proof = found.proof;
    const double start = seconds_now();
    FigureCheck figure(program_.own_figure());
    do {
      // Each side goes first as often as the other.
      const bool is_plain_first = proof.seconds.size() % 2 == 1;
      RunTimes plain = is_plain_first ? *program_.run_plain().times : RunTimes();
      RunTimes tuned;
      std::tie(tuned, found.difference) = run_with(winners);
      if (!found.difference.empty()) return found;
      if (!is_plain_first) plain = *program_.run_plain().times;
      proof.default_seconds.push_back(plain.seconds);
      proof.seconds.push_back(tuned.seconds);
      figure.add(plain, tuned);
      figure.require_right_way_up();
    } while (!has_enough(proof, seconds_now() - start));
    proof.compared = program_.compared();
    // The risk is high, since a table that probably loses is not worth having.
    if (is_slower(proof.speedup(), {.risk = 0.1, .threshold = tie_margin})) {
      found.slowdown = fmt::format("{} {}, and without it {}", slowdown_reason_start, format_seconds(proof.time()),
                                   format_seconds(proof.default_time()));
      constexpr double table_seconds = 2e-3;
      if (proof.time() - proof.default_time() < table_seconds)
        found.slowdown += "; reading a table can cost that much, so tune on a longer input";
    }
    return found;
  }

  const Request& request_;
  Program& program_;
  const Journal& journal_;
  TableOnTrial table_;
  Winners written_;
};

}  // namespace

ProgramProof prove_program(const Request& request, Program& program, const Journal& journal, TableOnTrial table) {
  return Prover(request, program, journal, std::move(table)).prove();
}

std::map<std::string, std::string> faults_of_winners(const std::set<std::string>& problems,
                                                     const std::set<std::string>& suspects, const Request& request,
                                                     Program& program, SiteRuns& runs, JournalWriter& journal) {
  return NewWinners(request, program, runs, journal).faults_on(problems, suspects);
}

ProgramProof prove_winners(const Request& request, Program& program, SiteRuns& runs, JournalWriter& journal) {
  NewWinners found(request, program, runs, journal);
  Reorderings reorderings;
  const Winners winners = found.check_kernels(reorderings);
  ProgramProof proof = found.prove(
      winners, reorderings, [&](const Winner& winner, const LeftOut& fault) { journal.left_out(winner.id, fault); });
  // A command that has nothing to add leaves the table as it is.
  const auto standing = programs_of(journal.state(), table_entries(journal.state()));
  const bool is_known = std::ranges::any_of(standing, [&](const ProgramProof& earlier) {
    return earlier.machine == proof.machine && earlier.command == proof.command && earlier.compared == proof.compared &&
           earlier.winners == proof.winners;
  });
  if (!is_known || std::ranges::count(runs.events(), SiteEvent::Kind::worked, &SiteEvent::kind) > 0)
    journal.program(proof);
  journal.sync();
  return proof;
}

}  // namespace teamtune
