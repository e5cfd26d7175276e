#include "compare/profile_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "journal/machine.hpp"
#include "support/grouping.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

double amount_in(const Json& item, const char* key) {
  const double amount = field_or(item, key, -1.0);
  if (amount < 0) throw InputError(fmt::format("{} is missing or negative", key));
  return amount;
}

std::vector<const Json*> items_of(const Json& profile, const char* key) {
  std::vector<const Json*> items;
  const auto list = profile.find(key);
  if (list == profile.end()) return items;
  if (!list->is_array()) throw InputError(fmt::format("{} must be a list", key));
  for (const Json& item : *list) items.push_back(&item);
  return items;
}

void copy_facts(const Json& from, std::initializer_list<const char*> keys, Settings& to) {
  for (const char* key : keys) {
    const auto found = from.find(key);
    if (found == from.end() || found->is_null()) continue;
    to.set(key, found->is_string() || found->is_number() ? decode_value(*found) : Value(dump_on_one_line(*found)));
  }
}

class ProfileReader {
 public:
  explicit ProfileReader(const Json& profile) : profile_(profile), seconds_(field_or(profile, "seconds", 0.0)) {}

  std::vector<Observation> rows() && {
    in_file("kernels", [&] { add_kernels(); });
    add_parts("regions", "region: ", Subject::region, "launches");
    add_parts("sections", "section: ", Subject::section, "launches");
    add_parts("copies", "deep_copy: ", Subject::copy, "copies");
    add_parts("fences", "fence: ", Subject::fence, "launches");
    in_file("mpi", [&] { add_calls(); });
    if (seconds_ > 0) rows_.push_back({.name = wall_row, .seconds = seconds_, .subject = Subject::wall});
    for (const Json* space : items_of(profile_, "memory")) {
      if (seconds_ > 0)
        rows_.back().details.set("peak of " + field_or(*space, "space", ""),
                                 format_bytes(amount_in(*space, "peak_bytes")));
    }
    number_namesakes(rows_);
    return std::move(rows_);
  }

 private:
  // That of the rank with the most, which is less than the sum of its rows' most.
  double whole_seconds(const char* key, const std::vector<const Json*>& items) const {
    double sum = 0;
    for (const Json* item : items) sum += amount_in(*item, "seconds");
    return field_or(profile_, key, sum);
  }

  void add_kernels() {
    std::vector<const Json*> kernels = items_of(profile_, "kernels");
    std::ranges::stable_sort(kernels, {}, [](const Json* kernel) { return field_or(*kernel, "order", 0); });
    const double all_seconds = whole_seconds("kernel_seconds", kernels);
    for (const Json* kernel : kernels) {
      rows_.push_back(part_row(kernel->at("name"), Subject::kernel, amount_in(*kernel, "seconds"),
                               amount_in(*kernel, "launches"), all_seconds));
      copy_facts(*kernel, {"policy", "size", "block_threads", "registers", "occupancy"}, rows_.back().details);
    }
    add_sum_row(rows_, Subject::kernel, all_seconds);
  }

  void add_parts(const char* key, const char* prefix, Subject subject, const char* count) {
    in_file(key, [&] {
      for (const Json* part : items_of(profile_, key)) {
        const double launches = amount_in(*part, count);
        rows_.push_back(part_row(prefix + part->at("name").get<std::string>(), subject, amount_in(*part, "seconds"),
                                 launches, seconds_));
        if (subject == Subject::copy) note_bytes(amount_in(*part, "bytes"), launches);
      }
    });
  }

  // One row a function, since its sizes change with the code and with the number of ranks.
  void add_calls() {
    const std::vector<const Json*> calls = items_of(profile_, "mpi");
    for (const auto& sizes : grouped(calls, [](const Json* call) { return call->at("call").get<std::string>(); })) {
      double seconds = 0;
      double count = 0;
      double bytes = 0;
      for (const Json* size : sizes) {
        seconds += amount_in(*size, "seconds");
        count += amount_in(*size, "calls");
        bytes += amount_in(*size, "calls") * field_or(*size, "bytes", 0.0);
      }
      rows_.push_back(part_row(sizes.front()->at("call"), Subject::mpi, seconds, count, seconds_));
      note_bytes(bytes, count);
    }
    add_sum_row(rows_, Subject::mpi, whole_seconds("mpi_seconds", calls));
  }

  void note_bytes(double bytes, double count) {
    if (bytes > 0 && count > 0) rows_.back().details.set("mean size", format_bytes(bytes / count));
  }

  const Json& profile_;
  double seconds_;
  std::vector<Observation> rows_;
};

}  // namespace

Observation part_row(std::string name, Subject subject, double seconds, double launches, double whole_seconds) {
  constexpr double minor_share = 0.01;
  // Less than this in all is at the mercy of one interruption.
  constexpr double rough_seconds = 0.01;
  return {.name = std::move(name),
          .seconds = std::max(seconds, 1e-9),
          .rough = seconds < rough_seconds,
          .minor = seconds < minor_share * whole_seconds,
          .subject = subject,
          .kernel_launches = launches};
}

void add_sum_row(std::vector<Observation>& rows, Subject of_what, double seconds) {
  double launches = 0;
  bool is_minor = true;
  for (const Observation& row : rows) {
    if (row.subject != of_what) continue;
    launches += row.kernel_launches;
    is_minor = is_minor && row.minor;
  }
  if (launches == 0) return;
  const bool has_kernels = of_what == Subject::kernel;
  rows.push_back(part_row(has_kernels ? "(all kernels)" : all_calls_row, has_kernels ? Subject::all_kernels : of_what,
                          seconds, launches, 0));
  rows.back().minor = is_minor && !has_kernels;
}

Json parse_profile(std::string_view text) {
  if (text.size() > most_profile_bytes) throw InputError("it is over a profile's limit of 64 MiB");
  Json profile = parse_json(text);
  if (!profile.is_object() || profile.value("format", "") != profile_format)
    throw InputError("this is not a teamtune profile");
  if (const Json& version = profile.at("version"); version != 1)
    throw InputError(
        fmt::format("this teamtune reads a profile whose version is the number 1, not {:.40}", dump(version)));
  return profile;
}

LaunchResults decode_profile(std::string_view text) {
  const Json profile = parse_profile(text);
  LaunchResults launch{
      .machine = {},
      .observations = ProfileReader(profile).rows(),
      .program = fmt::to_string(fmt::join(field_or(profile, "command", std::vector<std::string>()), " ")),
      .date = field_or(profile, "date", "")};
  if (launch.observations.empty()) throw InputError("it is a profile without any times");
  const Json machine = profile.value("machine", Json::object());
  if (machine.contains("host")) launch.machine.set(host_fact, field_or(machine, "host", ""));
  copy_facts(machine, {"cpu", "gpu", "backend", threads_fact, nodes_fact, "compiler", "mpi"}, launch.machine);
  launch.machine.set(world_fact, std::max(1.0, field_or(profile, world_fact, 1.0)));
  launch.machine.set(command_fact, launch.program);
  // The times of a program that failed are those of only a part of it.
  if (!field_or(profile, "complete", true))
    launch.observations = {{.name = command_row, .cause = "it failed while it was profiled"}};
  if (field_or(profile, "unseen_seconds", 0.0) > 0)
    launch.warning = "the program replaced or paused Kokkos's tool callbacks, so its profile lacks some events";
  return launch;
}

}  // namespace teamtune
