// Which variant an application's exchange runs in production.

#include <fmt/format.h>

#include <teamtune/detail/apply.hpp>

#include "apply/named_table.hpp"
#include "kinds/exchange/site.hpp"
#include "kinds/exchange/variant.hpp"
#include "platform/runtime.hpp"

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
  if (choice.match == Match::fallback || choice.is_default) return;
  const auto* tuned = std::ranges::find(variants, choice.config.text_or("variant", ""), &Variant::name);
  if (tuned == variants.end() || exchange.obstacles.at(tuned - variants.begin()) != Obstacle::none) return;
  answer.variant = static_cast<int>(tuned - variants.begin());
  answer.partitions = partitions_in(choice.config);
}

}  // namespace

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
  if (is_kokkos_running()) fence();
}

}  // namespace teamtune::detail
