// From text to JSON. It is compiled on its own, so that its callers need not compile the library's parser.

#include <algorithm>
#include <array>
#include <charconv>
#include <teamtune/errors.hpp>
#include <utility>

#include "support/json.hpp"
#include "support/json_cursor.hpp"

namespace teamtune {
namespace {

// The length of the word for a number that JSON lacks, or zero.
std::size_t non_finite_length(std::string_view text) {
  static constexpr std::array<std::string_view, 4> words{"NaN", "nan", "Infinity", "inf"};
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  const auto* word = std::ranges::find_if(words, [&](auto one) { return text.substr(sign).starts_with(one); });
  return word == words.end() ? 0 : sign + word->size();
}

Json number_in(std::string_view token) {
  const auto fits = [&](auto& number) {
    const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), number);
    return error == std::errc() && end == token.data() + token.size();
  };
  if (std::uint64_t whole = 0; fits(whole)) return whole;
  if (std::int64_t whole = 0; token.starts_with('-') && fits(whole)) return whole;
  return JsonCursor::value_of(token);
}

template <class Content>
Content& made_into(Json& json, Json::value_t type) {
  if (json.type() != type) json = Json(type);
  return json.get_ref<Content&>();
}

// The library's own way copies every member, with all that is in it, whenever the object outgrows its room.
Json& member_of(Json::object_t& members, std::string_view name) {
  for (auto& [known, value] : members) {
    if (known == name) return value;
  }
  if (members.size() == members.capacity()) {
    Json::object_t roomier;
    roomier.reserve(std::max<std::size_t>(4, 2 * members.size()));
    for (auto& [known, value] : members) roomier.emplace_back(known, std::move(value));
    members.swap(roomier);
  }
  return members.emplace_back(name, nullptr).second;
}

// Writes the next value over an earlier one.
void overwrite(Json& json, JsonCursor& cursor) {
  const char first = cursor.peek();
  std::size_t count = 0;
  const auto drop_rest = [&](auto& items) {
    while (items.size() > count) items.pop_back();
  };
  if (first == '{') {
    auto& members = made_into<Json::object_t>(json, Json::value_t::object);
    cursor.members([&](std::string_view name) {
      if (count < members.size() && members.data()[count].first == name)
        return overwrite(members.data()[count++].second, cursor);
      drop_rest(members);
      overwrite(member_of(members, name), cursor);
      count = members.size();
    });
    drop_rest(members);
  } else if (first == '[') {
    auto& items = made_into<Json::array_t>(json, Json::value_t::array);
    cursor.items([&] { overwrite(count++ < items.size() ? items[count - 1] : items.emplace_back(), cursor); });
    drop_rest(items);
  } else if (first == '"') {
    made_into<std::string>(json, Json::value_t::string) = cursor.string();
  } else if (cursor.is_at_number()) {
    json = number_in(cursor.number());
  } else {
    cursor.skip();
    json = first == 'n' ? Json() : Json(first == 't');
  }
}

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
      JsonCursor::require_depth(std::max(0, ++depth));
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
  JsonCursor cursor(text);
  overwrite(document, cursor);
  cursor.finish();
  return document;
}

double JsonCursor::value_of(std::string_view number) {
  double value = 0;
  const auto result = std::from_chars(number.data(), number.data() + number.size(), value);
  return result.ec == std::errc() ? value : Json::parse(number).get<double>();
}

bool JsonCursor::finish_string(const char* start) {
  bool has_escape = false;
  bool is_rare = false;
  for (; !take_if('"'); pass_plain_bytes()) {
    if (at_ == end_) refuse();
    const unsigned char byte = *at_++;
    is_rare = is_rare || byte < ' ' || byte >= 0x80;
    if (byte != '\\' || at_ == end_) continue;
    has_escape = true;
    is_rare = is_rare || (*at_ != '"' && *at_ != '\\' && *at_ != 'n');
    ++at_;
  }
  if (is_rare) require_token(since(start));
  return !has_escape;
}

std::string_view JsonCursor::unescaped(std::string_view token) {
  return unescaped_.emplace_front(Json::parse(token).get<std::string>());
}

void JsonCursor::skip_other() {
  if (peek() == '{') return members([&](std::string_view /*name*/) { skip(); });
  if (peek() == '[') return items([&] { skip(); });
  const std::string_view rest(at_, end_ - at_);
  for (const std::string_view word : {"true", "false", "null"}) {
    if (!rest.starts_with(word)) continue;
    at_ += word.size();
    return;
  }
  refuse();
}

void JsonCursor::require_token(std::string_view token) const {
  if (!is_json(token)) refuse();
}

void JsonCursor::refuse() const {
  try {
    const Json document = Json::parse(text_);
  } catch (const Json::exception& error) {
    throw InputError("not valid JSON: " + json_error_text(error));
  }
  if (goes_on_after_zeros(text_)) throw InputError("not valid JSON: a zero byte and more text follow the document");
  throw InputError("a JSON value is not of the expected kind");
}

void JsonCursor::refuse_depth() { throw InputError("JSON nested deeper than the limit of 64 levels"); }

bool is_json(std::string_view text) { return Json::accept(text) && !JsonCursor::goes_on_after_zeros(text); }

}  // namespace teamtune
