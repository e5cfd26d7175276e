// Which variant an application's exchange runs in production.

#include <fmt/format.h>

#include <teamtune/detail/apply.hpp>
#include <teamtune/escape.hpp>

#include "launch/exchange/site.hpp"
#include "launch/exchange/variant.hpp"
#include "platform/runtime.hpp"
#include "runtime/named_table.hpp"
#include "support/warn.hpp"

namespace teamtune::detail {
namespace {

void take_from_table(const AgreedExchange& exchange, ExchangeAnswer& answer) {
  // Not that of the kernels, since an exchange may come before Kokkos has found its GPU.
  static const Table ours = [&] {
    Device device = this_device();
    device.mpi = exchange.library;
    return named_table(device);
  }();
  const Choice& choice = ours.find(exchange.label, exchange_problem(exchange));
  // Only a label that has entries has a config to fall back to.
  if (choice.match == Match::fallback && !choice.config.empty() && exchange.bytes > 0)
    warn_of_default(exchange, fmt::format("none of its entries is for this back end, processor and {}; tune it here",
                                          exchange.library));
  if (choice.match == Match::fallback || choice.is_default || exchange.bytes == 0) return;
  const std::string name = choice.config.text_or("variant", "");
  const auto* tuned = std::ranges::find(variants, name, &Variant::name);
  if (tuned == variants.end()) return warn_of_default(exchange, "its entry names no variant that this teamtune has");
  if (const Obstacle obstacle = exchange.obstacles.at(tuned - variants.begin()); obstacle != Obstacle::none)
    return warn_of_default(exchange, fmt::format("the table's {} cannot run it: {}", name, to_text(obstacle)));
  if (may_die_of_check(exchange, *tuned) && choice.facts.text_or(shape_fact, "") != shape_text(exchange, *tuned)) {
    return warn_of_default(
        exchange, fmt::format("the table's {} was not tuned with these ranks and arguments, and a "
                              "persistent collective could end the program if it were checked here; tune it with them",
                              name));
  }
  answer.variant = static_cast<int>(tuned - variants.begin());
  answer.partitions = partitions_in(choice.config);
}

// The caller of `mpi_variant` knows neither irecv_send nor any algorithm.
bool can_run_by_hand(const Settings& config) {
  const std::string name = config.text_or("variant", "");
  const bool has_rules = name == "blocking" && !environment("TEAMTUNE_MPI_RULES").empty();
  return name != "irecv_send" && std::ranges::count(variants, name, &Variant::name) > 0 &&
         (has_rules || config.text_or("algorithm", "auto") == "auto");
}

std::string fastest_by_hand(const Choice& choice) {
  if (can_run_by_hand(choice.config)) return choice.config.text_or("variant", "");
  const auto usable = std::ranges::find_if(choice.finalists, can_run_by_hand, &Finalist::config);
  return usable == choice.finalists.end() ? "blocking" : usable->config.text_or("variant", "");
}

}  // namespace

std::string variant_by_hand(const Table& from, std::string_view workload, const Settings& problem) {
  const Choice& choice = from.find(workload, problem);
  const auto differs = [&](const auto& axis) {
    const auto& [name, tuned] = axis;
    const Value* asked = problem.find(name);
    // These two say only how the calls were timed.
    return tuned.is_number() && name != "repeats" && name != "compute" && (asked == nullptr || *asked != tuned);
  };
  std::string variant = choice.match == Match::fallback ? "blocking" : fastest_by_hand(choice);
  if (variant == "blocking" || std::ranges::none_of(choice.problem, differs)) return variant;
  warn_once(
      printable(fmt::format("mpi_variant gives blocking for {}, since {} was checked only with {}; tune it with the "
                            "ranks and sizes that you ask for, or use an exchange site",
                            workload, variant, choice.problem.text())));
  return "blocking";
}

ExchangeAnswer answer_exchange(const AgreedExchange& exchange) {
  ExchangeAnswer answer{.variant = exchange.default_variant, .mode = site_mode()};
  try {
    if (const Obstacle obstacle = exchange.obstacles.at(answer.variant); obstacle != Obstacle::none) {
      throw InputError(fmt::format("exchange '{}' cannot have {} as its default: {}", exchange.label,
                                   variants.at(answer.variant).name, to_text(obstacle)));
    }
    if (answer.mode == SiteMode::table) take_from_table(exchange, answer);
  } catch (const InputError& error) {
    std::string_view(error.what()).copy(answer.error.data(), answer.error.size() - 1);
  }
  return answer;
}

void fence_if_started() {
  if (kokkos().is_running()) fence();
}

}  // namespace teamtune::detail
