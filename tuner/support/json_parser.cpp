// From text to JSON. It is compiled on its own, so that its callers need not compile the library's parser.

#include <algorithm>
#include <array>
#include <teamtune/errors.hpp>
#include <utility>

#include "support/json.hpp"

namespace teamtune {
namespace {

// Copying or printing a document recurses.
constexpr std::size_t most_json_depth = 64;

void require_json_depth(std::size_t depth) {
  if (depth > most_json_depth) throw InputError("JSON nested deeper than the limit of 64 levels");
}

// The length of the word for a number that JSON lacks, or zero.
std::size_t non_finite_length(std::string_view text) {
  static constexpr std::array<std::string_view, 4> words{"NaN", "nan", "Infinity", "inf"};
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  const auto* word = std::ranges::find_if(words, [&](auto one) { return text.substr(sign).starts_with(one); });
  return word == words.end() ? 0 : sign + word->size();
}

// Takes the events of the library's parser, and writes them over an earlier document.
class Overwriter {
 public:
  explicit Overwriter(Json& document) : next_(&document) {}

  bool null() { return set(nullptr); }
  bool boolean(bool value) { return set(value); }
  bool number_integer(std::int64_t value) { return set(value); }
  bool number_unsigned(std::uint64_t value) { return set(value); }
  bool number_float(double value, const std::string& /*text*/) { return set(value); }
  bool binary(const Json::binary_t& value) { return set(value); }
  bool string(const std::string& value) {
    next(Json::value_t::string).get_ref<std::string&>() = value;
    return true;
  }

  bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
  bool end_object() { return close<Json::object_t>(); }
  bool end_array() { return close<Json::array_t>(); }

  bool key(const std::string& name) {
    auto& [object, count] = open_.at(depth_ - 1);
    auto& members = object->get_ref<Json::object_t&>();
    if (count < members.size() && members.data()[count].first == name) {
      next_ = &members.data()[count++].second;
    } else {
      while (members.size() > count) members.pop_back();
      next_ = &members[name];
      count = members.size();
    }
    return true;
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
    throw InputError("not valid JSON: " + json_error_text(error));
  }

 private:
  Json& next() {
    if (next_ != nullptr) return *std::exchange(next_, nullptr);
    auto& [array, count] = open_.at(depth_ - 1);
    return (*array)[count++];
  }

  Json& next(Json::value_t type) {
    Json& value = next();
    if (value.type() != type) value = Json(type);
    return value;
  }

  bool set(Json value) {
    next().swap(value);
    return true;
  }

  bool open(Json::value_t type) {
    require_json_depth(depth_ + 1);
    open_.at(depth_) = {&next(type), 0};
    ++depth_;
    return true;
  }

  template <class Items>
  bool close() {
    const auto& [json, count] = open_.at(--depth_);
    for (auto& items = json->get_ref<Items&>(); items.size() > count;) items.pop_back();
    return true;
  }

  /// Where the next value goes, unless that is in an array.
  Json* next_;
  /// The objects and arrays around it, each with its number of items so far.
  std::array<std::pair<Json*, std::size_t>, most_json_depth> open_{};
  std::size_t depth_ = 0;
};

}  // namespace

void require_not_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw InputError("the text is UTF-16; save it as UTF-8");
}

std::size_t copy_as_strict_json(std::string_view text, std::size_t start, std::string& strict) {
  strict.reserve(strict.size() + text.size() - start);
  std::size_t copied = start;
  std::size_t end = std::string_view::npos;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = start; at < std::min(end, text.size()); ++at) {
    const char letter = text[at];
    if (quoted) {
      at += letter == '\\' ? 1 : 0;
      quoted = letter != '"';
    } else if (letter == '"') {
      quoted = true;
    } else if (letter == ']' || letter == '}') {
      if (--depth == 0) end = at + 1;
    } else if (letter == '[' || letter == '{') {
      require_json_depth(std::max(0, ++depth));
    } else if (letter > ' ' && at >= copied && non_finite_length(text.substr(at)) > 0) {
      strict.append(text, copied, at - copied).append("null");
      copied = at + non_finite_length(text.substr(at));
    }
  }
  strict.append(text, copied, end - copied);
  return end;
}

Json parse_json(std::string_view text) {
  Json document;
  parse_json_into(document, text);
  return document;
}

const Json& parse_json_into(Json& document, std::string_view text) {
  require_not_utf16(text);
  Overwriter overwriter(document);
  Json::sax_parse(text, &overwriter);
  return document;
}

bool is_json(std::string_view text) { return Json::accept(text); }

}  // namespace teamtune
