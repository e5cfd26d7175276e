#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace teamtune {

/// One value of an axis: a number or a word.
class Value {
 public:
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Value(Number number) : value_(static_cast<double>(number)) {}
  Value(std::string text) : value_(std::move(text)) {}
  Value(const char* text) : value_(std::string(text)) {}

  bool is_number() const { return std::holds_alternative<double>(value_); }
  /// True for a whole number that a double holds exactly.
  bool is_integer() const;
  /// Throws InputError for a word.
  double number() const;
  /// The word, or the number in its shortest exact spelling.
  std::string text() const;

  friend bool operator==(const Value& a, const Value& b) { return a.value_ == b.value_; }
  friend bool operator!=(const Value& a, const Value& b) { return !(a == b); }
  /// Numbers in order, then words in order.
  friend bool operator<(const Value& a, const Value& b) { return a.value_ < b.value_; }

 private:
  std::variant<double, std::string> value_;
};

/// Named values: a problem, a config, or facts about one. Order is kept for display and ignored by equality.
class Settings {
 public:
  using Item = std::pair<std::string, Value>;

  Settings() = default;
  Settings(std::initializer_list<Item> items);

  void set(std::string_view name, Value value);
  /// Sets every value of `other`.
  void update(const Settings& other);
  void erase(std::string_view name);
  /// Null when there is no such name.
  const Value* find(std::string_view name) const;
  /// Throws InputError when there is no such name.
  const Value& at(std::string_view name) const;
  double number_or(std::string_view name, double fallback) const;
  std::string text_or(std::string_view name, std::string_view fallback) const;

  /// Equal for equal settings, and only for those.
  std::string key() const;
  /// As in "rows=64 layout=left".
  std::string text() const;

  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  void reserve(std::size_t count) { items_.reserve(count); }

  friend bool operator==(const Settings& a, const Settings& b);
  friend bool operator!=(const Settings& a, const Settings& b) { return !(a == b); }

 private:
  std::vector<Item> items_;
};

}  // namespace teamtune
