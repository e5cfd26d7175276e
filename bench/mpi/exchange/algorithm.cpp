#include "mpi/exchange/algorithm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <map>
#include <teamtune/errors.hpp>

#include "mpi/exchange/libraries.hpp"
#include "mpi/world.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

const AlgorithmFamily& family() { return is_mpich() ? mpich_algorithms() : open_mpi_algorithms(); }

// Null for the library's own choice.
const Algorithm* algorithm_in(const CollectiveName& collective, const Settings& config) {
  const std::string name = config.text_or("algorithm", "auto");
  if (name == "auto") return nullptr;
  if (const Algorithm* algorithm = find_algorithm(collective, name)) return algorithm;
  throw Skip(fmt::format("{} is not an algorithm for {} calls", name,
                         collective.is_blocking ? "blocking" : "nonblocking or persistent"));
}

}  // namespace

std::vector<Axis> algorithm_axes() {
  return {{.name = "algorithm", .kind = AxisKind::text, .values = {"auto"}},
          {.name = "radix", .kind = AxisKind::size_or_auto, .values = {"auto", 2, 4, 8}},
          {.name = "segment_bytes", .kind = AxisKind::size_or_auto, .values = {"auto", 8 << 10, 128 << 10}}};
}

const std::vector<Algorithm>& algorithms_of(const CollectiveName& collective) {
  static std::map<std::string, std::vector<Algorithm>> known;
  const std::string variable = family().variable(collective);
  const auto [place, is_new] = known.try_emplace(variable);
  if (is_new && has_control_variable(variable)) place->second = family().list(collective);
  return place->second;
}

const Algorithm* find_algorithm(const CollectiveName& collective, const std::string& name) {
  const auto& all = algorithms_of(collective);
  const auto found = std::ranges::find(all, name, &Algorithm::name);
  return found == all.end() ? nullptr : &*found;
}

void require_algorithm(const std::string& collective, const std::string& name) {
  std::vector<std::string> known{"auto", "all"};
  for (const bool is_blocking : {true, false})
    std::ranges::transform(algorithms_of({collective, is_blocking}), std::back_inserter(known), &Algorithm::name);
  if (std::ranges::count(known, name) > 0) return;
  throw InputError(fmt::format("axis algorithm: {} has no {} algorithm '{}'; {}", mpi_library(), collective, name,
                               suggest(name, known)));
}

int parameter_value(const Settings& config, const char* axis, const std::string& variable) {
  if (variable.empty()) return 0;
  const Value* given = config.find(axis);
  if (given == nullptr || !given->is_number()) return control_number(variable);
  return static_cast<int>(std::clamp<double>(given->number(), 1, INT_MAX));
}

void require_fit(const CollectiveName& collective, const Settings& config, const CallShape& shape) {
  const Algorithm* algorithm = algorithm_in(collective, config);
  if (algorithm == nullptr) return;
  // Open MPI has room for no more children, and both libraries crash on a tree with one.
  constexpr int largest_radix = 32;
  const int radix = parameter_value(config, "radix", algorithm->radix_variable);
  if (!algorithm->radix_variable.empty() && (radix < 2 || radix > largest_radix))
    throw Skip(fmt::format("a radix is from 2 to {}", largest_radix));
  const std::string lack = family().lack(collective, algorithm->name, shape,
                                         parameter_value(config, "segment_bytes", algorithm->segment_variable));
  if (!lack.empty()) throw Skip(fmt::format("{} needs {}", algorithm->name, lack));
}

Overrides overrides_for(const CollectiveName& collective, const Settings& config) {
  const Algorithm* algorithm = algorithm_in(collective, config);
  Overrides overrides;
  if (algorithm == nullptr) return overrides;
  world().together([&] { overrides = family().clear_the_way(collective); });
  overrides[family().variable(collective)] = algorithm->number;
  overrides[algorithm->radix_variable] = parameter_value(config, "radix", algorithm->radix_variable);
  overrides[algorithm->segment_variable] = parameter_value(config, "segment_bytes", algorithm->segment_variable);
  return overrides;
}

void require_heeded(const Settings& config, const std::function<int()>& call) {
  const std::string name = config.text_or("algorithm", "auto");
  const Overrides strict = name == "auto" ? Overrides() : family().forbid_fallback();
  if (strict.empty()) return;
  const int code = [&] {
    const Overriding no_fallback(strict);
    return call();
  }();
  if (world().any(code != MPI_SUCCESS))
    throw Skip(fmt::format("{} says that {} does not suit this call, and would use another", mpi_library(), name));
}

}  // namespace teamtune
