#include "launch/exchange/site.hpp"

#include <fmt/format.h>

#include "launch/exchange/variant.hpp"
#include "launch/kind.hpp"
#include "launch/pasting.hpp"
#include "support/escape.hpp"
#include "support/warn.hpp"

namespace teamtune {
namespace {

class ExchangeSiteKind final : public Kind {
 public:
  std::string name() const override { return "exchange"; }
  bool communicates() const override { return true; }
  void declare(WorkloadSpec& spec) const override { spec.config_axes = variant_axes(); }

  Roles roles(const WorkloadSpec& /*spec*/, const Space& /*space*/, const Backend& /*backend*/) const override {
    Roles roles;
    add_exchange_roles(roles);
    roles.cpp_note =
        "The site takes this variant from the table by itself, and checks it where it runs. A default is never "
        "checked.";
    return roles;
  }

  std::string cpp(const WorkloadSpec& spec, const Settings& /*problem*/, const Measurement& finalist) const override {
    const std::string own = spec.default_launch.text_or("variant", "nonblocking_wait");
    return fmt::format("teamtune::ExchangeSite exchange({}, comm, describe, {});", cpp_string(spec.name),
                       cpp_string(own)) +
           comment_on_rest(finalist.config, {});
  }
};

}  // namespace

const Kind& exchange_site_kind() {
  static const auto& kind = *new ExchangeSiteKind;
  return kind;
}

Settings exchange_problem(const detail::AgreedExchange& exchange) {
  return exchange.by_hand.value_or(Settings{{"ranks", exchange.ranks}, {"bytes", exchange.bytes}});
}

// MPICH 4.0's persistent gather, scatter and allgather do.
bool may_die_of_check(const detail::AgreedExchange& exchange, const Variant& variant) {
  return exchange.has_other_collectives && variant.keeps_requests() &&
         !detail::variants.at(exchange.default_variant).keeps_requests();
}

std::string shape_text(const detail::AgreedExchange& exchange, const Variant& variant) {
  return fmt::format("{}:{:016x}", variant.name, exchange.shape);
}

void warn_of_default(const detail::AgreedExchange& exchange, const std::string& reason) {
  const std::string outcome = exchange.by_hand ? "mpi_variant gives blocking for " + exchange.label
                                               : fmt::format("exchange '{}' runs its default", exchange.label);
  warn_once(printable(outcome + ", since " + reason), Speakers::first_ranks);
}

}  // namespace teamtune
