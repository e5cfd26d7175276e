// A library's faults depend on ranks, sizes and datatypes, so a table's variant is checked again wherever it runs.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <teamtune/errors.hpp>
#include <utility>

#include "launch/exchange/site.hpp"
#include "launch/exchange/stand_ins.hpp"

namespace teamtune::detail {
namespace {

// A check takes as long as tens of exchanges. This is enough for the levels of a multigrid cycle and for a mesh that
// is refined now and then, and costs little where sizes change at every step.
std::uint64_t most_checks(std::uint64_t starts) {
  constexpr std::uint64_t at_first = 12;
  constexpr std::uint64_t starts_per_check = 4096;
  return at_first + std::bit_width(starts) + (starts / starts_per_check);
}

// Empty when the variant delivers what the default does.
std::string why_refused(const AgreedExchange& exchange, const ExchangeAnswer& answer, DryRun& dry_run) {
  const Variant& variant = variants.at(answer.variant);
  try {
    const StandIns stand_ins(exchange, dry_run);
    const std::string fault = stand_ins.mismatch(dry_run.bind(variant, answer.partitions));
    if (fault.empty()) return {};
    return fmt::format("the table's {} is wrong here, with {} ranks and {} bytes: {}", variant.name, exchange.ranks,
                       exchange.bytes, fault);
  } catch (const Skip& skip) {
    return fmt::format("the table's {} cannot be checked here: {}", variant.name, skip.what());
  }
}

}  // namespace

std::uint64_t CheckedAnswer::key_of(std::uint64_t shape) const {
  return shape + (0x9e3779b97f4a7c15U * ((variants.size() * partitions) + variant));
}

bool CheckedAnswer::has_passed(std::uint64_t shape) const { return passed_.contains(key_of(shape)); }

bool CheckedAnswer::passes(const AgreedExchange& exchange, std::uint64_t starts, DryRun& dry_run) {
  if (has_failed_.at(variant)) return false;
  std::string reason = "its sizes change too often for the table's variant to be checked at each";
  if (checks_ < most_checks(starts)) {
    ++checks_;
    reason = why_refused(exchange, *this, dry_run);
    has_failed_.at(variant) = !reason.empty();
  }
  if (!reason.empty() && dry_run.rank() == 0) warn_of_default(exchange, reason);
  return reason.empty();
}

bool CheckedAnswer::renew(const AgreedExchange& exchange, const Shapes& shapes, std::uint64_t starts, DryRun& dry_run) {
  ExchangeAnswer& answer = *this;
  const ExchangeAnswer earlier = std::exchange(answer, agree_on_answer(exchange, dry_run));
  const bool is_known = std::ranges::all_of(shapes, [&](std::uint64_t shape) { return has_passed(shape); });
  if (variant != exchange.default_variant && dry_run.any(!is_known || has_failed_.at(variant))) {
    if (passes(exchange, starts, dry_run)) {
      for (const std::uint64_t shape : shapes) passed_.insert(key_of(shape));
      return true;
    }
    answer = {.variant = exchange.default_variant, .mode = mode};
  }
  return variant != earlier.variant || partitions != earlier.partitions;
}

}  // namespace teamtune::detail
