// Which variant an application's exchange runs in production, at a site or in calls that it makes by hand.

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/detail/apply.hpp>
#include <teamtune/errors.hpp>

#include "journal/machine.hpp"
#include "launch/exchange/site.hpp"
#include "launch/exchange/variant.hpp"
#include "platform/runtime.hpp"
#include "platform/sharing.hpp"
#include "runtime/named_table.hpp"
#include "runtime/site_mode.hpp"

namespace teamtune::detail {
namespace {

// Not that of the kernels, since an exchange may come before Kokkos has found its GPU.
const Table& named_table_for(const std::string& library) {
  static const Table& ours = *[&] {
    Device device = this_device();
    device.mpi = library;
    return new Table(named_table(device));
  }();
  return ours;
}

// The caller of `mpi_variant` knows neither irecv_send nor any algorithm.
bool can_run_by_hand(const Settings& config) {
  const std::string name = config.text_or("variant", "");
  const bool has_rules = name == "blocking" && !environment("TEAMTUNE_MPI_RULES").empty();
  return name != "irecv_send" && std::ranges::count(variants, name, &Variant::name) > 0 &&
         (has_rules || config.text_or("algorithm", "auto") == "auto");
}

Settings fastest_by_hand(const Choice& choice) {
  if (can_run_by_hand(choice.config)) return choice.config;
  const auto usable = std::ranges::find_if(choice.finalists, can_run_by_hand, &Finalist::config);
  return usable == choice.finalists.end() ? Settings{{"variant", "blocking"}} : usable->config;
}

bool is_tuned_with(const Choice& choice, const Settings& problem) {
  return std::ranges::all_of(choice.problem, [&](const auto& axis) {
    const auto& [name, tuned] = axis;
    const Value* asked = problem.find(name);
    // These two say only how the calls were timed.
    return !tuned.is_number() || name == "repeats" || name == "compute" || (asked != nullptr && *asked == tuned);
  });
}

// Empty when the exchange may take the entry's variant. What cannot be checked here runs only as it was tuned.
std::string objection_to(const Variant* variant, const Choice& choice, const AgreedExchange& exchange) {
  if (variant == variants.end()) return "its entry names no variant that this teamtune has";
  if (const Obstacle obstacle = exchange.obstacles.at(variant - variants.begin()); obstacle != Obstacle::none)
    return fmt::format("the table's {} cannot run it: {}", variant->name, to_text(obstacle));
  if (exchange.by_hand && !variant->is_blocking() && !is_tuned_with(choice, *exchange.by_hand)) {
    return fmt::format(
        "{} was checked only with {}; tune it with the ranks and sizes that you ask for, or use an exchange site",
        variant->name, choice.problem.text());
  }
  if (may_die_of_check(exchange, *variant) && choice.facts.text_or(shape_fact, "") != shape_text(exchange, *variant)) {
    return fmt::format(
        "the table's {} was not tuned with these ranks and arguments, and a "
        "persistent collective could end the program if it were checked here; tune it with them",
        variant->name);
  }
  return {};
}

void take_from_table(const AgreedExchange& exchange, int ranks, ExchangeAnswer& answer) {
  const Table& from = exchange.table != nullptr ? *exchange.table : named_table_for(exchange.library);
  const RankSpread here{.ranks = ranks, .nodes = exchange.nodes};
  std::optional<RankSpread> other;
  const Choice& choice = from.find(exchange.label, exchange_problem(exchange), [&](const Choice& entry) {
    const RankSpread tuned{.ranks = entry.ranks, .nodes = entry.nodes};
    if (!tuned.is_like(here) && !other) other = tuned;
    return tuned.is_like(here);
  });
  if (!exchange.by_hand && (choice.is_default || exchange.bytes == 0)) return;
  if (choice.match == Match::fallback) {
    if (other) {
      return warn_of_default(
          exchange, fmt::format("it was tuned with {}, and has {}; tune it with as many ranks a node", other->text(),
                                here.text()));
    }
    if (choice.tuned_on.empty()) return;
    return warn_of_default(
        exchange,
        fmt::format("none of its entries is for this back end, processor and {}; tune it here", exchange.library));
  }
  const Settings config = exchange.by_hand ? fastest_by_hand(choice) : choice.config;
  const auto* variant = std::ranges::find(variants, config.text_or("variant", ""), &Variant::name);
  if (const std::string objection = objection_to(variant, choice, exchange); !objection.empty())
    return warn_of_default(exchange, objection);
  answer.variant = static_cast<int>(variant - variants.begin());
  answer.partitions = partitions_in(config);
}

}  // namespace

ExchangeAnswer agree_on_answer(const AgreedExchange& exchange, const Peers& ranks) {
  ExchangeAnswer answer{.variant = exchange.default_variant, .mode = asked_site_mode()};
  if (const Obstacle obstacle = exchange.obstacles.at(answer.variant); obstacle != Obstacle::none) {
    throw InputError(fmt::format("exchange '{}' cannot have {} as its default: {}", exchange.label,
                                 variants.at(answer.variant).name, to_text(obstacle)));
  }
  if (exchange.nodes == 0) exchange.nodes = count_nodes(ranks);
  ranks.together([&] {
    if (ranks.rank() == 0 && (answer.mode == SiteMode::table || exchange.by_hand))
      take_from_table(exchange, ranks.size(), answer);
  });
  ranks.broadcast_bytes(&answer, sizeof answer, 0);
  return answer;
}

void fence_if_started() {
  if (kokkos().is_running()) fence();
}

}  // namespace teamtune::detail
