#include "journal/journal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <teamtune/errors.hpp>

#include "journal/failures.hpp"
#include "journal/proof.hpp"
#include "journal/roles.hpp"
#include "measure/finalist_times.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// A sum, since the order of the axes does not count.
std::size_t config_hash(const Settings& config) {
  std::size_t sum = 0;
  for (const auto& [name, value] : config) {
    const std::size_t of_value =
        value.is_number() ? std::hash<double>{}(value.number()) : std::hash<std::string>{}(value.text());
    sum += (std::hash<std::string>{}(name) | 1U) * (of_value + 1);
  }
  return sum;
}

Measurement decode_samples(const Json& json, Status status) {
  Measurement measurement{.config = decode_settings(json.at("config")),
                          .status = status,
                          .reason = json.value("reason", ""),
                          .seconds = json.at("seconds"),
                          .batch = json.value("batch", 1)};
  if (const auto facts = json.find("facts"); facts != json.end()) measurement.facts = decode_settings(*facts);
  if (status == Status::ok && measurement.seconds.empty()) throw InputError("an ok measurement has no times");
  if (std::ranges::any_of(measurement.seconds, [](double time) { return time < 0; }))
    throw InputError("a time is negative");
  return measurement;
}

Confirmation decode_confirmation(const Json& line) {
  Confirmation confirmation;
  for (const Json& finalist : line.at("finalists")) {
    confirmation.push_back(decode_samples(finalist, Status::ok));
    const std::size_t rounds = confirmation.back().seconds.size();
    if (rounds < 2 || rounds != confirmation.front().seconds.size()) {
      throw InputError("the finalists need the same number of samples, and at least two");
    }
    if (rounds_by_process(confirmation.back()) != rounds_by_process(confirmation.front()))
      throw InputError("the finalists need the same rounds_by_process");
  }
  return confirmation;
}

void keep_only_crashes(std::vector<Death>& deaths) {
  std::erase_if(deaths, [](Death death) { return death != Status::crashed; });
}

template <class OfCommand>
void keep_latest(std::vector<OfCommand>& all, OfCommand latest) {
  std::erase_if(all, [&](const OfCommand& earlier) {
    return earlier.machine == latest.machine && earlier.command == latest.command;
  });
  all.push_back(std::move(latest));
}

// A write cut short leaves the start of a line; a power cut can leave zeros.
bool looks_torn(const std::string& text) { return (text.front() == '{' || text.front() == '\0') && !is_json(text); }

}  // namespace

const Measurement* ProblemRecord::find(const Settings& config) const {
  for (auto [item, end] = position_by_hash_.equal_range(config_hash(config)); item != end; ++item) {
    if (measurements_[item->second].config == config) return &measurements_[item->second];
  }
  return nullptr;
}

void ProblemRecord::add(Measurement measurement) {
  if (!deaths.empty() || !to_retry.empty()) {
    const std::string key = measurement.config.key();
    to_retry.erase(key);
    if (was_fatal(measurement)) deaths.erase(key);
    if (const auto earlier = deaths.find(key); earlier != deaths.end()) keep_only_crashes(earlier->second);
  }
  if (measurement.status == Status::ok) {
    confirmation_is_current = false;
  } else if (std::ranges::count(confirmation, measurement.config, &Measurement::config) > 0) {
    confirmation.clear();
    confirmation_is_current = false;
    finished.clear();
  }
  if (const Measurement* earlier = find(measurement.config)) {
    measurements_[earlier - measurements_.data()] = std::move(measurement);
  } else {
    position_by_hash_.emplace(config_hash(measurement.config), measurements_.size());
    measurements_.push_back(std::move(measurement));
  }
}

void Journal::apply(const Json& line) {
  if (!line.is_object()) throw InputError("a journal line must be a JSON object");
  const std::string kind = line.value("kind", "");
  if (kind == "start") {
    apply_start(line);
  } else if (started_.empty()) {
    throw InputError("this is not a teamtune journal: it does not open with a start line");
  } else if (line.contains("status")) {
    record_of(line).add(decode_samples(line, parse_status(line.at("status").get_ref<const std::string&>())));
    running_ = false;
  } else if (kind == "begin") {
    running_ = !problems_.empty();
    running_config_ = decode_settings(line.at("config"));
  } else if (kind == "found") {
    apply_found(line);
  } else if (kind == "vanished") {
    apply_vanished(line);
  } else {
    apply_note(kind, line);
  }
}

void Journal::apply_start(const Json& line) {
  if (line.value("format", "") != "teamtune-journal") throw InputError("this is not a teamtune journal");
  if (const int version = line.at("version"); version > journal_version) {
    throw InputError(
        fmt::format("journal version {} needs a newer teamtune; this one reads up to {}", version, journal_version));
  }
  last_started_ = line.at("time");
  if (started_.empty()) started_ = last_started_;
  for (ProblemRecord& record : problems_) {
    record.abandoned.clear();
    record.is_reopened = false;
    record.to_retry.clear();
  }
  last_machines_.clear();
  running_ = false;
}

void Journal::apply_note(const std::string& kind, const Json& line) {
  if (kind == "machine") {
    Machine machine = decode_machine(line.at("machine"));
    last_machines_.insert(machine.id);
    std::string& time = machine_times_[machine.id];
    time = std::max(time, line.value("time", last_started_));
    if (std::ranges::count(machines_, machine.id, &Machine::id) == 0) machines_.push_back(std::move(machine));
  } else if (kind == "setup") {
    planned_record_of(line);
  } else if (kind == "problem") {
    ProblemRecord& record = record_of(line);
    record.deaths.erase(deaths_key({}));
    record.default_config = decode_settings(line.at("default"));
    record.incumbent = line.contains("incumbent") ? std::optional(decode_settings(line.at("incumbent"))) : std::nullopt;
    record.work = {.bytes = line.at("bytes"), .flops = line.at("flops")};
    record.roles = line.contains("roles") ? std::optional(decode_roles(line.at("roles"))) : std::nullopt;
  } else if (kind == "second_look") {
    record_of(line).add(decode_samples(line, Status::ok));
  } else if (kind == "confirmation") {
    ProblemRecord& record = record_of(line);
    record.confirmation = decode_confirmation(line);
    record.confirmation_is_current = line.value("current", true);
    record.deaths.erase(deaths_key({}));
    for (auto& [config, deaths] : record.deaths) keep_only_crashes(deaths);
  } else if (kind == "borrowed") {
    const Settings from = decode_settings(line.at("from"));
    record_of(line).borrowed[from.key()] = {.from = from, .slowdown = line.at("slowdown")};
  } else if (kind == "program") {
    apply_program(line);
  } else if (kind == "survey") {
    keep_latest(surveys_, decode_survey(line));
  } else if (kind == "left_out") {
    const Settings config = decode_settings(line.at("config"));
    record_of(line).left_out[config.key()] = {.config = config,
                                              .reason = line.at("reason"),
                                              .command = line.value("command", ""),
                                              .judged_by = line.value("judged_by", "")};
  } else if (kind == "finished") {
    ProblemRecord& record = record_of(line);
    // Another request may have led to other winners.
    if (record.finished.insert(line.at("request").get<std::string>()).second) record.borrowed.clear();
  } else if (kind == "abandoned") {
    ProblemRecord& record = planned_record_of(line);
    record.abandoned = line.at("reason");
    record.deaths.erase(deaths_key({}));
  } else if (kind == "reopened") {
    ProblemRecord& record = record_of(line);
    record.is_reopened = true;
    record.confirmation_is_current = false;
  } else if (kind == "retry") {
    ProblemRecord& record = record_of(line);
    for (const Measurement& measurement : record.measurements()) {
      if (was_fatal(measurement)) record.to_retry.insert(measurement.config.key());
    }
  }
  running_ = kind == "setup";
  running_config_.reset();
}

void Journal::apply_program(const Json& line) {
  ProgramProof proof = decode_proof(line);
  for (const Json& winner : line.at("winners")) {
    ProblemRecord& record = record_of(winner);
    const std::string key = decode_settings(winner.at("config")).key();
    record.proved.insert(key);
    // What another command or the kernel's own output has shown still stands.
    const auto fault = record.left_out.find(key);
    if (fault != record.left_out.end() && fault->second.command == proof.command) record.left_out.erase(fault);
  }
  keep_latest(programs_, std::move(proof));
}

void Journal::apply_vanished(const Json& line) {
  const Death death = line.contains("cause") ? Death(parse_status(line.at("cause").get<std::string>())) : Death();
  if (running_) problems_[current_].deaths[deaths_key(running_config_)].push_back(death);
  running_ = false;
  running_config_.reset();
}

void Journal::apply_found(const Json& line) {
  const ProblemId id = decode_id(line);
  ProblemId planned = decode_id(line, "planned");
  // The record that the setup line made becomes the whole problem's.
  if (const ProblemRecord* blank = find(planned);
      blank != nullptr && blank->measurements().empty() && find(id) == nullptr) {
    const std::size_t position = position_by_key_.extract(planned.key()).mapped();
    position_by_key_[id.key()] = position;
    problems_[position].id = id;
  }
  ProblemRecord& record = record_of(line);
  position_by_planned_key_[planned.key()] = current_;
  record.planned = std::move(planned.problem);
  record.files = line.at("files");
}

ProblemRecord& Journal::planned_record_of(const Json& line) {
  const auto known = position_by_planned_key_.find(decode_id(line).key());
  if (known == position_by_planned_key_.end()) return record_of(line);
  current_ = known->second;
  return problems_[current_];
}

ProblemRecord& Journal::record_of(const Json& line) {
  ProblemId id = decode_id(line);
  if (!problems_.empty()) {
    // Most lines are about the same problem as the one before.
    const ProblemId& last = problems_[current_].id;
    if (last.machine == id.machine && last.workload == id.workload && last.problem == id.problem)
      return problems_[current_];
  }
  machine(id.machine);
  const auto [position, is_new] = position_by_key_.emplace(id.key(), problems_.size());
  if (is_new) problems_.emplace_back(std::move(id));
  current_ = position->second;
  return problems_[current_];
}

const Machine& Journal::machine(const std::string& id) const {
  const auto found = std::ranges::find(machines_, id, &Machine::id);
  if (found == machines_.end()) throw InputError(fmt::format("no earlier line describes machine '{}'", id));
  return *found;
}

const ProblemRecord* Journal::find(const ProblemId& id) const {
  const auto position = position_by_key_.find(id.key());
  return position == position_by_key_.end() ? nullptr : &problems_[position->second];
}

const ProblemRecord* Journal::find_planned(const ProblemId& id) const {
  const auto position = position_by_planned_key_.find(id.key());
  return position == position_by_planned_key_.end() ? find(id) : &problems_[position->second];
}

std::optional<InFlight> Journal::in_flight() const {
  if (!running_) return std::nullopt;
  return InFlight{.id = problems_[current_].id, .config = running_config_};
}

void JournalReader::read_into(Journal& journal) {
  std::ifstream in = open_input(path_);
  in.seekg(static_cast<std::streamoff>(offset_));
  read_into(journal, in);
}

void JournalReader::read_into(Journal& journal, std::istream& in) {
  // `begin` and `measurement` lines take turns, so a line is mostly like the last but one.
  std::array<Json, 2> documents;
  const auto place = [&] { return fmt::format("{}, line {}", path_.native(), lines_ + 1); };
  for (std::string text; std::getline(in, text);) {
    if (!trim(text).empty()) {
      if (text.find("}\r{") != std::string::npos)
        throw InputError(path_.string() + ": its lines end with CR alone; save it with LF");
      if (in.eof() && looks_torn(text)) return;
      in_file(place, [&] { journal.apply(parse_json_into(documents.at(lines_ % 2), text)); });
    }
    pass(text.size() + (in.eof() ? 0 : 1));
  }
}

void JournalReader::pass(std::size_t bytes) {
  offset_ += bytes;
  ++lines_;
}

std::filesystem::path journal_in(const std::filesystem::path& path) {
  if (path.filename() == "table.json") return path.parent_path() / "journal.jsonl";
  return std::filesystem::is_directory(path) ? path / "journal.jsonl" : path;
}

Journal read_journal(const std::filesystem::path& path) {
  Journal journal;
  JournalReader(path).read_into(journal);
  return journal;
}

std::string status_counts(const ProblemRecord& record) {
  std::map<Status, std::size_t> by_status;
  for (const Measurement& measurement : record.measurements()) ++by_status[measurement.status];
  return status_counts(by_status);
}

std::string status_counts(const std::map<Status, std::size_t>& by_status) {
  std::vector<std::string> parts;
  parts.reserve(by_status.size());
  for (const auto& [status, count] : by_status) parts.push_back(fmt::format("{} {}", count, to_string(status)));
  return parts.empty() ? "none measured" : fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace teamtune
