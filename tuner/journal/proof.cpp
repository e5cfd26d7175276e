#include "journal/proof.hpp"

#include <algorithm>
#include <cmath>

#include "journal/journal.hpp"
#include "support/json.hpp"

namespace teamtune {

double ProgramProof::default_time() const {
  return winners.empty() ? default_seconds.front() : std::exp(LogTimes(default_seconds, Trim::disturbed).mean);
}

double ProgramProof::time() const {
  return winners.empty() ? default_time() : std::exp(LogTimes(seconds, Trim::disturbed).mean);
}

Estimate ProgramProof::speedup() const {
  if (winners.empty()) return {.centre = 0, .standard_error = 0, .degrees_of_freedom = 1};
  return estimate_speedup({default_seconds, Trim::disturbed}, {seconds, Trim::disturbed});
}

Json encode(const ProgramProof& proof) {
  Json winners = Json::array();
  for (const auto& [id, config] : proof.winners) winners.emplace_back(encode(id))["config"] = encode(config);
  return {{"machine", proof.machine},
          {"command", proof.command},
          {"compared", proof.compared},
          {"winners", winners},
          {"plain_runs", proof.default_seconds},
          {"tuned_runs", proof.seconds}};
}

ProgramProof decode_proof(const Json& line) {
  ProgramProof proof{.machine = line.at("machine"),
                     .command = line.at("command"),
                     .compared = line.at("compared"),
                     .default_seconds = line.at("plain_runs"),
                     .seconds = line.at("tuned_runs")};
  for (const Json& winner : line.at("winners"))
    proof.winners.push_back({.id = decode_id(winner), .config = decode_settings(winner.at("config"))});
  const bool has_pairs = proof.seconds.size() >= 2 && proof.seconds.size() == proof.default_seconds.size();
  const auto is_time = [](double seconds) { return seconds > 0; };
  if (proof.default_seconds.empty() || (!proof.winners.empty() && !has_pairs) ||
      !std::ranges::all_of(proof.default_seconds, is_time) || !std::ranges::all_of(proof.seconds, is_time))
    throw InputError("a program needs times above 0, and with winners at least two pairs of them");
  return proof;
}

std::string why_left_out(const ProblemRecord& record, const Settings& config) {
  if (config == record.default_config) return {};
  if (const auto found = record.left_out.find(config.key()); found != record.left_out.end())
    return found->second.reason;
  const bool lacks_proof = record.roles && record.roles->needs_proof && !record.proved.contains(config.key());
  return lacks_proof ? unproved_reason : "";
}

}  // namespace teamtune
