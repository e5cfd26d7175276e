#include "kinds/team/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <teamtune/config.hpp>
#include <unordered_map>
#include <unordered_set>

#include "kinds/team/resolve.hpp"

namespace teamtune {
namespace {

// On a CPU, a team size that does not divide the thread count leaves threads idle, and may still be what one writes.
std::vector<Value> team_sizes(const Backend& backend) {
  std::vector<Value> sizes{"auto"};
  for (int size = 1; size <= backend.team_threads_max; ++size) {
    if (std::has_single_bit(static_cast<unsigned>(size)) || (backend.is_host() && backend.concurrency % size == 0))
      sizes.emplace_back(size);
  }
  return sizes;
}

// AUTO stands for length 1.
std::vector<Value> vector_lengths(const Backend& backend) {
  std::vector<Value> lengths{"auto"};
  for (int length = 2; length <= backend.vector_length_max; length *= 2) lengths.emplace_back(length);
  return lengths;
}

class SpaceBuilder {
 public:
  SpaceBuilder(const Workload& workload, const Examine& examine, const Backend& backend)
      : workload_(workload), examine_(examine), backend_(backend) {}

  void add(const Settings& values) {
    Candidate candidate = ask(values);
    if (!seen_.insert(candidate.config.key()).second) return;
    if (candidate.skip_reason.empty() && values.find("vector_length") != nullptr) skip_if_repeated(candidate);
    space_.push_back(std::move(candidate));
  }

  Space take() { return std::move(space_); }

 private:
  Candidate ask(const Settings& values) const {
    const Config config(values, std::nullopt);
    Candidate candidate;
    try {
      candidate.facts = examine_(values, config);
    } catch (const Skip& skip) {
      candidate.skip_reason = skip.what();
    }
    for (const auto& [name, value] : values) {
      if (config.use().axes.contains(name) || find_axis(policy_axes_, name) != nullptr)
        candidate.config.set(name, value);
    }
    return candidate;
  }

  void skip_if_repeated(Candidate& candidate) {
    Settings plain = candidate.config;
    if (backend_.is_host() && plain.at("vector_length") != "auto") {
      plain.set("vector_length", "auto");
      candidate.skip_reason = fmt::format("{} ignores vector length; see vector_length=auto", backend_.name);
    } else if (backend_.is_host() && plain.number_or("token_factor", 1) > least_token_factor()) {
      plain.set("token_factor", least_token_factor());
      candidate.skip_reason =
          fmt::format("{} gives each thread its own token, so spare ones change nothing", backend_.name);
    } else {
      plain.set("vector_length", candidate.facts.number_or("resolved_vector_length", 1));
      const auto [first, is_new] = measured_as_.emplace(plain.key(), candidate.config.at("vector_length").text());
      if (!is_new)
        candidate.skip_reason =
            fmt::format("on {} this is the same launch as vector_length={}", backend_.name, first->second);
      return;
    }
    // The options that the config did not read are still there for the workload to look at.
    Settings complete = workload_.default_config();
    complete.update(plain);
    add(complete);
  }

  double least_token_factor() const { return std::max(1.0, workload_.default_config().number_or("token_factor", 1)); }

  const Workload& workload_;
  const Examine& examine_;
  const Backend& backend_;
  std::vector<Axis> policy_axes_ = policy_axes();
  Space space_;
  std::unordered_set<std::string> seen_;
  std::unordered_map<std::string, std::string> measured_as_;
};

}  // namespace

std::vector<Axis> policy_axes() {
  return {{.name = "team_size", .kind = AxisKind::size_or_auto, .values = {"auto"}},
          {.name = "vector_length", .kind = AxisKind::size_or_auto, .values = {"auto"}},
          {.name = "scratch", .kind = AxisKind::choice, .values = {"none"}, .choices = {"none", "level0", "level1"}}};
}

std::vector<Axis> config_axes(const Workload& workload, const std::vector<Axis>& replaced, const Backend& backend) {
  std::vector<Axis> axes = workload.spec().config_axes;
  for (Axis& axis : axes) {
    if (const Axis* replacement = find_axis(replaced, axis.name)) {
      axis.values = replacement->values;
    } else if (axis.kind == AxisKind::size_or_auto && axis.values == std::vector<Value>{"auto"}) {
      axis.values = axis.name == "team_size" ? team_sizes(backend) : vector_lengths(backend);
    }
  }
  return axes;
}

Space build_space(const Setup& setup, const Backend& backend, const Examine& examine) {
  SpaceBuilder builder(*setup.workload, examine, backend);
  builder.add(setup.workload->default_config());
  for (const Settings& values : combinations(config_axes(*setup.workload, setup.replaced, backend)))
    builder.add(values);
  for (const Settings& config : setup.extra_configs) {
    Settings values = setup.workload->default_config();
    values.update(config);
    builder.add(values);
  }
  return builder.take();
}

}  // namespace teamtune
