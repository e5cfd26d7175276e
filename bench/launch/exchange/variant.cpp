#include "launch/exchange/variant.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "support/text.hpp"

namespace teamtune {
namespace {

std::vector<std::string> variant_names() {
  std::vector<std::string> names(detail::variants.size());
  std::ranges::transform(detail::variants, names.begin(), &Variant::name);
  return names;
}

}  // namespace

int detail::variant_index(std::string_view name) {
  const auto* found = std::ranges::find(variants, name, &Variant::name);
  if (found == variants.end())
    throw InputError(fmt::format("unknown variant '{}'; {}", name, suggest(name, variant_names())));
  return static_cast<int>(found - variants.begin());
}

const char* detail::to_text(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::none:
      break;
    case Obstacle::no_collective:
      return "the strict ordering hint concerns only collectives";
    case Obstacle::collective_is_not_partitioned:
      return "only point-to-point operations can be partitioned";
    case Obstacle::collective_has_no_send:
      return "only point-to-point operations have a send to block on";
    case Obstacle::no_persistent_collectives:
      return "this MPI library has no persistent form of the collective";
    case Obstacle::no_partitions:
      return "partitions need a library that has them, and a peer and a tag that are neither wildcards nor null";
    case Obstacle::may_deadlock:
      return "several blocking calls in a row could deadlock at another size, so they are used only as the default";
    case Obstacle::unseen_arrays:
      return "the site would miss a change in an array of counts; give the array as a std::vector";
    case Obstacle::unequal_counts:
      return "partitions need each receive to be just as large as its send";
    case Obstacle::changes_often:
      return "its buffers change so often that all ranks would keep making new requests";
    case Obstacle::hint_is_not_ours:
      return "a site does not give the strict ordering hint, which is a promise about the whole application";
  }
  return "";
}

std::string first_fault_in_rounds(const detail::Peers& ranks, const std::function<std::string(int)>& check_round) {
  std::string fault;
  for (int round = 0; round < checked_rounds && fault.empty(); ++round) {
    const std::string ours = check_round(round);
    fault = ranks.first_text(ours.empty() ? ours
                                          : fmt::format("on rank {}, restart {}: {}", ranks.rank(), round + 1, ours));
  }
  return fault;
}

std::vector<Axis> variant_axes() {
  const auto names = variant_names();
  const std::vector<Value> values(names.begin(), names.end());
  return {{.name = "variant", .kind = AxisKind::choice, .values = values, .choices = values},
          {.name = "partitions", .values = {4}}};
}

const Variant& variant_of(const Settings& config) {
  return detail::variants.at(detail::variant_index(config.at("variant").text()));
}

int partitions_in(const Settings& config) {
  return static_cast<int>(std::clamp(config.number_or("partitions", 1), 1.0, 1e9));
}

void add_exchange_roles(Roles& roles) {
  roles.kind = "exchange";
  roles.group_axis = "variant";
  roles.group_order = variant_names();
  roles.size_axis = "bytes";
  roles.world_axis = "ranks";
}

}  // namespace teamtune
