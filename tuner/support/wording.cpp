#include "support/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace teamtune {

std::string in_a_list(std::vector<std::string> items, std::string_view conjunction, std::size_t most) {
  if (items.size() > most + 1) {
    items[most] = fmt::format("{} more", items.size() - most);
    items.resize(most + 1);
  }
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), conjunction, items.back());
}

std::string without_numbers(std::string reason) {
  std::erase_if(reason, [](char letter) { return (letter >= '0' && letter <= '9') || letter == '.' || letter == '-'; });
  return reason;
}

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string format_interval(double low, double high, int decimals, std::string_view unit) {
  constexpr int most_decimals = 6;
  const auto text = [&](double end) { return fmt::format("{:.{}f}{}", end, decimals, unit); };
  while (low != high && decimals < most_decimals && text(low) == text(high)) ++decimals;
  return text(low) + " to " + text(high);
}

}  // namespace teamtune
