#pragma once

// What both kinds of launcher need to start the agent, now and again later.

#include <cctype>
#include <span>

#include "platform/process/preloadable.hpp"
#include "platform/process/view_layout.hpp"
#include "programs.hpp"
#include "rules.hpp"

namespace teamtune::view {

/// The agent's variables, as words that mean the same to any shell and to none.
class AgentVariables {
 public:
  explicit AgentVariables(Words environment) : environment_(environment) {}

  static std::size_t most() { return rules().items.size() + 1; }
  std::size_t bytes() const {
    std::size_t bytes = 0;
    for_each([&](std::string_view entry) { bytes += (3 * entry.size()) + 1; });
    return bytes;
  }

  // Adds them to `words`, with "--", and returns the end of that.
  const char** write(char* memory, const char** words) const {
    for_each([&](std::string_view entry) {
      *words++ = memory;
      for (const unsigned char letter : entry) {
        const bool is_plain = letter < 128 && (std::isalnum(letter) != 0 || std::strchr("/._-:=", letter) != nullptr);
        constexpr std::string_view digits = "0123456789ABCDEF";
        *memory++ = is_plain ? static_cast<char>(letter) : '%';
        if (!is_plain) memory = std::ranges::copy(std::array{digits[letter / 16], digits[letter % 16]}, memory).out;
      }
      *memory++ = '\0';
    });
    *words++ = "--";
    return words;
  }

 private:
  template <class Take>
  void for_each(const Take& take) const {
    const auto take_named = [&](std::string_view name) {
      if (const char* value = find_variable(environment_, name)) take(value - name.size() - 1);
    };
    take_named(rules_variable);
    for (const Item& item : rules().items) {
      if (item.rule == carried_variable) take_named(item.name());
    }
  }

  Words environment_;
};

/// Tells teamtune how to get to these hosts again. The same way has the same name.
inline void note_way(const char* program, std::span<const char* const> words) {
  if (*rules().hosts_folder == '\0') return;
  Path way;
  if (*program != '/' && path_of(AT_FDCWD, way) == 0) way.append("/");
  way.append({program, std::strlen(program) + 1});
  for (const char* word : words) way.append({word, std::strlen(word) + 1});
  Path note({rules().hosts_folder, "/", way_note});
  note.append_number(hash_of(way.view()));
  kernel(SYS_write, OpenFile(note.c_str(), O_WRONLY | O_CREAT, 0600).get(), way.data(), way.size());
}

}  // namespace teamtune::view
