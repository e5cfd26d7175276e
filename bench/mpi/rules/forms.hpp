#pragma once

// The forms in which a program may call a collective. Tuning has tried only the plainest, and a rule meets them all.

#include <functional>
#include <string>

#include "mpi/rules/operands.hpp"

namespace teamtune {

/// Raise it with any change that may refuse a rule which passed before, so that kept rules are checked again.
inline constexpr int forms_version = 2;

struct CallForm {
  enum class InPlace : std::uint8_t { no, without_send_type, with_send_type };

  const char* name;
  Operand operand;
  /// In a broadcast, the root's.
  Layout sent = Layout::plain;
  Layout received = sent;
  InPlace in_place = InPlace::no;
  /// Whether every other rank has the two layouts the other way round.
  bool alternates = false;
};

/// The plain call is the first.
std::vector<CallForm> forms_of(const std::string& collective);

/// The numbers of elements to try for parts of `from` to `to` bytes: the least, the most, those at each power of two
/// between, where libraries change their protocols, and an odd one after each, which ranks cannot share evenly.
std::vector<int> counts_to_check(std::int64_t from, std::int64_t to, int element_bytes);

/// Collective. Makes the call with parts of `from` to `to` bytes, and returns whether every rank got the right data,
/// with nothing else changed. `before_call` is for a watchdog.
bool is_right_in(const CallForm& form, const std::string& collective, std::int64_t from, std::int64_t to,
                 const std::function<void()>& before_call);

}  // namespace teamtune
