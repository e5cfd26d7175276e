#include "kinds/exchange/site.hpp"

#include <fmt/format.h>

#include <teamtune/escape.hpp>

#include "kinds/exchange/variant.hpp"
#include "kinds/kind.hpp"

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
    roles.cpp_note = "The site takes this from the table by itself. To do without a table, make it the default.";
    return roles;
  }

  std::string cpp(const WorkloadSpec& spec, const Settings& /*problem*/, const Measurement& finalist) const override {
    return fmt::format("teamtune::ExchangeSite exchange({}, comm, describe, {});", cpp_string(spec.name),
                       cpp_string(variant_of(finalist.config).name));
  }
};

}  // namespace

const Kind& exchange_site_kind() {
  static const ExchangeSiteKind kind;
  return kind;
}

Settings exchange_problem(const detail::AgreedExchange& exchange) {
  return {{"ranks", exchange.ranks}, {"bytes", exchange.bytes}};
}

}  // namespace teamtune
