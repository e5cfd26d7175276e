#include "kinds/exchange/variant.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <teamtune/errors.hpp>

#include "platform/world.hpp"

namespace teamtune {
namespace {

constexpr auto variants = std::to_array<Variant>({
    {.name = "blocking", .calls = Variant::Calls::blocking},
    {.name = "nonblocking_wait", .calls = Variant::Calls::nonblocking},
    {.name = "nonblocking_test", .calls = Variant::Calls::nonblocking, .polls = true},
    {.name = "persistent_wait", .calls = Variant::Calls::persistent},
    {.name = "persistent_test", .calls = Variant::Calls::persistent, .polls = true},
    {.name = "persistent_strict", .calls = Variant::Calls::persistent, .strict = true},
    {.name = "partitioned", .calls = Variant::Calls::partitioned},
});

void require_support(const Variant& variant, const Operation& operation) {
  const bool partitioned = variant.calls == Variant::Calls::partitioned;
  if (partitioned && operation.is_collective) throw Skip("only point-to-point operations can be partitioned");
  for (const Operation::Request& request : operation.requests) {
    if (partitioned ? !request.partitioned : variant.keeps_requests() && !request.persistent) {
      throw Skip(fmt::format("{} need MPI 4, and {} is MPI {}.{}",
                             partitioned ? "partitioned operations" : "persistent collectives", mpi_library(),
                             MPI_VERSION, MPI_SUBVERSION));
    }
  }
}

}  // namespace

std::vector<Value> variant_names() {
  std::vector<Value> names;
  names.reserve(variants.size());
  for (const Variant& variant : variants) names.emplace_back(std::string(variant.name));
  return names;
}

const Variant& variant_of(const Settings& config) {
  const std::string name = config.at("variant").text();
  const auto* found = std::ranges::find(variants, name, &Variant::name);
  if (found == variants.end()) throw InputError(fmt::format("unknown variant '{}'", name));
  return *found;
}

void require_support(const Variant& variant, const detail::ExchangeParts& exchange) {
  bool has_collective = false;
  for (const auto& step : exchange.steps) {
    for (const Operation& operation : step) {
      require_support(variant, operation);
      has_collective = has_collective || operation.is_collective;
    }
  }
  if (variant.strict && !has_collective) throw Skip("the strict ordering hint concerns only collectives");
}

}  // namespace teamtune
