#include "journal/plain_line.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

namespace teamtune {
namespace {

// Takes a line apart from the front. After the first surprise nothing more is there.
class PlainLine {
 public:
  explicit PlainLine(std::string_view text) : rest_(text) {}

  bool is_whole() const { return !has_failed_ && rest_.empty(); }

  bool take(std::string_view text) {
    const bool is_there = rest_.starts_with(text);
    if (is_there) rest_.remove_prefix(text.size());
    return is_there;
  }

  PlainLine& after(std::string_view text) {
    require(take(text));
    return *this;
  }

  void require(bool holds) {
    if (holds) return;
    has_failed_ = true;
    rest_ = {};
  }

  std::string_view word() {
    after("\"");
    const auto is_plain = [](unsigned char letter) {
      return letter >= ' ' && letter < 0x80 && letter != '"' && letter != '\\';
    };
    const std::string_view text(rest_.begin(), std::ranges::find_if_not(rest_, is_plain));
    rest_.remove_prefix(text.size());
    after("\"");
    return text;
  }

  // Only what JSON calls a number, and none below zero.
  double number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    const std::string_view text(rest_.begin(), end);
    const auto is_digit = [&](std::size_t i) { return i < text.size() && text[i] >= '0' && text[i] <= '9'; };
    const std::size_t point = text.find('.');
    rest_.remove_prefix(text.size());
    require(error == std::errc() && is_digit(0) && (text[0] != '0' || !is_digit(1)) &&
            (point == std::string_view::npos || is_digit(point + 1)));
    return value;
  }

  Value value() { return rest_.starts_with('"') ? Value(std::string(word())) : Value(number()); }

  Settings settings() {
    Settings settings;
    settings.reserve(items_before('}'));
    list("{", "}", [&] {
      const std::string_view name = word();
      settings.set(name, after(":").value());
    });
    return settings;
  }

  void require_settings(const Settings& known) {
    auto item = known.begin();
    list("{", "}", [&] {
      require(item != known.end() && word() == item->first && after(":").value() == item->second);
      if (!has_failed_) ++item;
    });
    require(item == known.end());
  }

  std::vector<double> numbers() {
    std::vector<double> numbers;
    numbers.reserve(items_before(']'));
    list("[", "]", [&] { numbers.push_back(number()); });
    return numbers;
  }

 private:
  template <class Item>
  void list(std::string_view opening, std::string_view closing, const Item& item) {
    if (after(opening).take(closing)) return;
    item();
    while (take(",")) item();
    after(closing);
  }

  std::size_t items_before(char closing) const {
    const std::string_view inside = rest_.substr(0, rest_.find(closing));
    return inside.size() > 1 ? 1 + std::ranges::count(inside, ',') : 0;
  }

  std::string_view rest_;
  bool has_failed_ = false;
};

}  // namespace

std::optional<Settings> plain_begin(std::string_view line) {
  PlainLine text(line);
  if (!text.take(R"({"kind":"begin","config":)")) return std::nullopt;
  Settings config = text.settings();
  return text.after("}").is_whole() ? std::optional(std::move(config)) : std::nullopt;
}

std::optional<Measurement> plain_measurement(std::string_view line, const ProblemId& id) {
  PlainLine text(line);
  if (!text.take(R"({"kind":"measurement","machine":)")) return std::nullopt;
  text.require(text.word() == id.machine);
  text.require(text.after(R"(,"workload":)").word() == id.workload);
  text.after(R"(,"problem":)").require_settings(id.problem);

  Measurement measurement{.config = text.after(R"(,"config":)").settings()};
  if (!text.take(R"(,"status":"ok")")) {
    measurement.status = Status::skipped;
    measurement.reason = text.after(R"(,"status":"skipped","reason":)").word();
  }
  measurement.seconds = text.after(R"(,"seconds":)").numbers();
  text.require(measurement.status != Status::ok || !measurement.seconds.empty());
  const double batch = text.after(R"(,"batch":)").number();
  text.require(batch <= std::numeric_limits<int>::max());
  measurement.facts = text.after(R"(,"facts":)").settings();
  if (!text.after("}").is_whole()) return std::nullopt;
  measurement.batch = static_cast<std::int64_t>(batch);
  return measurement;
}

}  // namespace teamtune
