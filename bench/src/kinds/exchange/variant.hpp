#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <teamtune/exchange.hpp>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

/// A way to start and complete an exchange.
struct Variant {
  enum class Calls : std::uint8_t { blocking, nonblocking, persistent, partitioned };

  std::string_view name;
  Calls calls;
  bool polls = false;
  bool strict = false;

  bool is_blocking() const { return calls == Calls::blocking; }
  bool keeps_requests() const { return calls == Calls::persistent || calls == Calls::partitioned; }
};

/// The default comes first.
std::vector<Value> variant_names();
const Variant& variant_of(const Settings& config);

/// Throws Skip when the exchange cannot run this way with this library.
void require_support(const Variant& variant, const detail::ExchangeParts& exchange);

}  // namespace teamtune
