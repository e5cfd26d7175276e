#pragma once

// From the text of an entry to what a lookup needs of it.

#include <string>
#include <string_view>
#include <teamtune/lookup.hpp>

#include "support/json_cursor.hpp"

namespace teamtune {

/// What it takes to choose among entries. Its texts live as long as the cursor that has read it.
struct EntryOutline {
  std::string_view workload;
  /// The facts that name a site's kernel. Their `data` is null when it lacks them.
  std::string_view kernel;
  std::string_view family;
  /// As JSON: the whole entry, its problem, and its machine's id or record.
  std::string_view text;
  std::string_view problem;
  std::string_view machine;
  /// The place of that record among those of its table.
  std::uint32_t record = 0;
  bool is_exact_only = false;
  bool has_finalists = false;
};

/// Takes one entry, and checks all that a TableRow has but its machine. Sets `fault`, if that is empty, to what is
/// wrong with the entry. Throws only what the cursor does.
EntryOutline outline_entry(JsonCursor& cursor, std::string& fault);

/// Throws InputError.
TableRow read_entry(std::string_view text, Settings machine);
/// Of an outline's `problem`.
Settings read_problem(std::string_view text);

}  // namespace teamtune
