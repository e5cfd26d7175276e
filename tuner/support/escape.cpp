#include "support/escape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/json.hpp"

namespace teamtune {
namespace {

bool is_word_letter(std::string_view text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; })) return std::string(text);
  const std::string valid = parse_json(dump(text));
  std::string shown;
  for (const char letter : valid) {
    const auto byte = static_cast<unsigned char>(letter);
    // XML forbids U+FFFE and U+FFFF, so they become U+FFFD.
    if (byte >= 0xBE && byte <= 0xBF && shown.ends_with("\xEF\xBF")) {
      shown += '\xBD';
    } else {
      shown += byte < ' ' || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
    }
  }
  return shown;
}

std::string as_utf8(std::string_view text) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  if (std::ranges::all_of(text, is_ascii) || parse_json(dump(text)) == text) return std::string(text);
  std::string spelt;
  for (const unsigned char byte : text)
    spelt += is_ascii(byte) ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
  return spelt;
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    const std::size_t special = std::string_view("&<>\"").find(letter);
    escaped += special == std::string_view::npos ? std::string_view(&letter, 1)
                                                 : std::array{"&amp;", "&lt;", "&gt;", "&quot;"}.at(special);
  }
  return escaped;
}

std::string markdown_literal(std::string_view text) {
  if (text.empty()) return {};
  const std::string plain = xml_text(text);
  std::string escaped;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const bool inside_word = plain[i] == '_' && is_word_letter(plain, i - 1) && is_word_letter(plain, i + 1);
    if (!inside_word && std::string_view("\\`*_[]|~$!").find(plain[i]) != std::string_view::npos) escaped += '\\';
    // A bare address would become a link even here.
    const std::string_view rest = std::string_view(plain).substr(i);
    if (rest.starts_with("://") || (plain[i] == '.' && escaped.ends_with("www"))) escaped += '\\';
    escaped += plain[i];
  }
  return "<code>" + escaped + "</code>";
}

std::string csv_field(std::string_view text) {
  const std::string plain = printable(text);
  const std::size_t first = plain.find_first_not_of(' ');
  const bool is_formula =
      first != std::string::npos && std::string_view("=+-@").find(plain[first]) != std::string_view::npos;
  std::string field = is_formula ? "\"'" : "\"";
  for (const char letter : plain) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

// Octal escapes have a fixed length, and leave nothing that could end the string or form a trigraph.
std::string cpp_string(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char letter : text) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '?';
    literal += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:03o}", letter);
  }
  return literal + '"';
}

std::string cpp_value(const Value& value) { return value.is_number() ? value.text() : cpp_string(value.text()); }

std::string cpp_comment(const Settings& settings) {
  std::string text;
  // Words are quoted, so that none can end the comment's line with a backslash.
  for (const auto& [name, value] : settings)
    text += fmt::format("{}{}={}", text.empty() ? "  // " : " ", printable(name), cpp_value(value));
  return text;
}

std::string cpp_terms(const Settings& settings) {
  std::vector<std::string> terms;
  for (const auto& [name, value] : settings)
    terms.push_back(fmt::format("{{{}, {}}}", cpp_string(name), cpp_value(value)));
  return fmt::format("{{{}}}", fmt::join(terms, ", "));
}

}  // namespace teamtune
