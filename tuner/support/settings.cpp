#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <teamtune/errors.hpp>
#include <teamtune/settings.hpp>

namespace teamtune {

bool Value::is_integer() const {
  const auto* number = std::get_if<double>(&value_);
  return number != nullptr && std::abs(*number) <= 0x1p53 && *number == std::floor(*number);
}

double Value::number() const {
  if (!is_number()) throw InputError(fmt::format("'{}' is not a number", std::get<std::string>(value_)));
  return std::get<double>(value_);
}

std::string Value::text() const {
  if (!is_number()) return std::get<std::string>(value_);
  const double number = std::get<double>(value_);
  return is_integer() ? std::to_string(static_cast<long long>(number)) : fmt::to_string(number);
}

Settings::Settings(std::initializer_list<Item> items) {
  for (const auto& [name, value] : items) set(name, value);
}

void Settings::set(std::string_view name, Value value) {
  const auto item = std::ranges::find(items_, name, &Item::first);
  if (item == items_.end()) {
    items_.emplace_back(name, std::move(value));
  } else {
    item->second = std::move(value);
  }
}

void Settings::update(const Settings& other) {
  for (const auto& [name, value] : other) set(name, value);
}

void Settings::erase(std::string_view name) {
  std::erase_if(items_, [&](const Item& item) { return item.first == name; });
}

const Value* Settings::find(std::string_view name) const {
  const auto item = std::ranges::find(items_, name, &Item::first);
  return item == items_.end() ? nullptr : &item->second;
}

const Value& Settings::at(std::string_view name) const {
  if (const Value* value = find(name)) return *value;
  throw InputError(fmt::format("there is no axis '{}' among: {}", name, text()));
}

double Settings::number_or(std::string_view name, double fallback) const {
  const Value* value = find(name);
  return value != nullptr && value->is_number() ? value->number() : fallback;
}

std::string Settings::text_or(std::string_view name, std::string_view fallback) const {
  const Value* value = find(name);
  return value != nullptr ? value->text() : std::string(fallback);
}

std::string Settings::key() const {
  std::vector<const Item*> sorted;
  sorted.reserve(items_.size());
  for (const Item& item : items_) sorted.push_back(&item);
  std::ranges::sort(sorted, {}, [](const Item* item) -> const std::string& { return item->first; });

  std::string key;
  for (const Item* item : sorted) {
    // Lengths go first, so that no text can pass for a separator.
    const std::string text = item->second.text();
    key.append(std::to_string(item->first.size())).append(1, ':').append(item->first);
    key.append(std::to_string(text.size())).append(1, item->second.is_number() ? '#' : ':').append(text).append(1, ' ');
  }
  return key;
}

std::string Settings::text() const {
  std::string text;
  for (const auto& [name, value] : items_) text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value.text());
  return text;
}

bool operator==(const Settings& a, const Settings& b) {
  return a.size() == b.size() && std::ranges::all_of(a, [&](const Settings::Item& item) {
           const Value* other = b.find(item.first);
           return other != nullptr && *other == item.second;
         });
}

}  // namespace teamtune
