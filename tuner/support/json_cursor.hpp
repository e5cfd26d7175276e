#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <forward_list>
#include <string>
#include <string_view>

namespace teamtune {

/// Goes once through a JSON text, checks all of it, and builds nothing. Each call takes one value, and throws
/// InputError where the text is not JSON or is nested too deep. The JSON library words those errors, and reads the rare
/// tokens.
class JsonCursor {
 public:
  /// Copying or printing a document recurses.
  static constexpr std::size_t most_depth = 64;
  static void require_depth(std::size_t depth) {
    if (depth > most_depth) refuse_depth();
  }

  explicit JsonCursor(std::string_view text) : text_(text), at_(text.data()), end_(at_ + text.size()) {
    if (text.starts_with("\xEF\xBB\xBF")) at_ += 3;
  }

  /// The first byte of the next value, or zero.
  char peek() {
    for (; at_ != end_; ++at_) {
      if (*at_ > ' ' || (*at_ != ' ' && *at_ != '\n' && *at_ != '\r' && *at_ != '\t')) return *at_;
    }
    return '\0';
  }
  bool is_at_number() { return peek() == '-' || is_digit(peek()); }

  /// Calls `take` with the name of each member of an object. It must take the value.
  template <class Take>
  void members(const Take& take) {
    list('{', '}', [&] {
      const std::string_view name = string();
      expect(':');
      take(name);
    });
  }
  template <class Take>
  void items(const Take& take) {
    list('[', ']', take);
  }

  /// Its content, which lives as long as both the text and the cursor.
  std::string_view string() {
    bool is_plain = true;
    const std::string_view token = string_token(is_plain);
    return is_plain ? std::string_view(token.data() + 1, token.size() - 2) : unescaped(token);
  }

  /// As it is spelt. A double can hold it.
  std::string_view number() {
    peek();
    const char* const start = at_;
    take_if('-');
    if (!take_if('0')) digits();
    if (take_if('.')) digits();
    const bool has_exponent = take_if('e') || take_if('E');
    const bool may_overflow = has_exponent && !take_if('-');
    if (may_overflow) take_if('+');
    if (has_exponent) digits();
    if (may_overflow || at_ - start > 300) require_token(since(start));
    return since(start);
  }
  /// Of what `number` gave.
  static double value_of(std::string_view number);

  void skip() {
    if (bool is_plain = true; peek() == '"') {
      string_token(is_plain);
    } else if (is_at_number()) {
      number();
    } else {
      skip_other();
    }
  }

  /// The text of the value that `take` takes.
  template <class Take>
  std::string_view text_of(const Take& take) {
    peek();
    const char* const start = at_;
    take();
    return since(start);
  }
  std::string_view text_of_next() {
    return text_of([&] { skip(); });
  }

  /// Nothing may follow the document, but for the zeros that a power cut can leave.
  void finish() {
    if (peek() != '\0' || goes_on_after_zeros({at_, end_})) refuse();
  }
  /// The library takes a zero byte for the end.
  static bool goes_on_after_zeros(std::string_view text) {
    return text.find_first_not_of(std::string_view("\0 \t\r\n", 5), text.find('\0')) != std::string_view::npos;
  }

 private:
  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
  std::string_view since(const char* start) const { return {start, static_cast<std::size_t>(at_ - start)}; }

  bool take_if(char letter) {
    if (at_ == end_ || *at_ != letter) return false;
    ++at_;
    return true;
  }
  void expect(char letter) {
    if (peek() != letter) refuse();
    ++at_;
  }
  void digits() {
    const char* at = at_;
    while (at != end_ && is_digit(*at)) ++at;
    if (at == at_) refuse();
    at_ = at;
  }

  template <class Take>
  void list(char open, char close, const Take& take) {
    expect(open);
    require_depth(++depth_);
    for (bool has_more = peek() != close; has_more; has_more = peek() == ',' && take_if(',')) take();
    expect(close);
    --depth_;
  }

  // To the next quote, backslash, control character or byte beyond ASCII, eight bytes at a time. It may stop sooner.
  void pass_plain_bytes() {
    constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
    const char* at = at_;
    for (std::uint64_t word = 0; std::endian::native == std::endian::little && end_ - at >= 8; at += 8) {
      std::memcpy(&word, at, sizeof word);
      // A borrow can mark only bytes after the first of those.
      const std::uint64_t marks =
          (((word ^ (ones * '"')) - ones) | ((word ^ (ones * '\\')) - ones) | (word - (ones * ' ')) | word) &
          (ones * 0x80);
      if (marks == 0) continue;
      at += std::countr_zero(marks) / 8;
      break;
    }
    at_ = at;
  }

  std::string_view string_token(bool& is_plain) {
    expect('"');
    const char* const start = at_ - 1;
    pass_plain_bytes();
    if (!take_if('"')) is_plain = finish_string(start);
    return since(start);
  }

  /// Whether it has no escape.
  bool finish_string(const char* start);
  std::string_view unescaped(std::string_view token);
  void skip_other();
  void require_token(std::string_view token) const;
  [[noreturn]] void refuse() const;
  [[noreturn]] static void refuse_depth();

  std::string_view text_;
  const char* at_;
  const char* end_;
  std::size_t depth_ = 0;
  std::forward_list<std::string> unescaped_;
};

}  // namespace teamtune
