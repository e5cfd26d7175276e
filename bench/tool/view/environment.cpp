// What a program needs in its environment to have the rules, put back whatever a script has done to it.

#include <alloca.h>
#include <unistd.h>

#include <cstdlib>

#include "arrival.hpp"
#include "changes.hpp"
#include "launchers.hpp"
#include "platform/process/preloadable.hpp"
#include "platform/process/view_layout.hpp"
#include "programs.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

// An item that a variable's list must have. One that is empty is not needed.
struct Need {
  const char* name;
  std::string_view item;
};

std::array<Need, 6> needs(bool is_audited) {
  return {{{rules_variable, rules().setting + sizeof rules_variable},
           {"LD_PRELOAD", rules().preloads},
           {"LD_LIBRARY_PATH", rules().library_folder},
           {"LD_AUDIT", is_audited ? rules().library : ""},
           {seen_table_variable, seen_table()},
           // AddressSanitizer otherwise refuses to start behind a preloaded library.
           {"ASAN_OPTIONS", "verify_asan_link_order=0"}}};
}

// The size of the entry that meets the need, or zero if `value` does already.
std::size_t size_to_meet(const Need& need, const char* value) {
  if (need.item.empty()) return 0;
  if (value != nullptr && std::string_view(value).find(need.item) != std::string_view::npos) return 0;
  return std::strlen(need.name) + (value != nullptr ? std::strlen(value) : 0) + need.item.size() + 3;
}

char* write_entry(char* entry, const Need& need, const char* value) {
  char* end = ::stpcpy(::stpcpy(entry, need.name), "=");
  for (const char* next = value != nullptr && need.name != rules_variable ? value : ""; *next != '\0';) {
    const std::string_view kept(next, std::strcspn(next, ":"));
    next += kept.size() + (next[kept.size()] == ':' ? 1 : 0);
    // Our libraries have an order, and so come again with the rest.
    if (need.item.data() == rules().preloads && base_name(kept).starts_with("libteamtune_")) continue;
    end = ::stpcpy(std::ranges::copy(kept, end).out, ":");
  }
  *std::ranges::copy(need.item, end).out = '\0';
  return entry;
}

// An audit costs each start a second C library, so it waits until the loader could go wrong without one.
bool needs_audit(const Place& program) {
  struct stat note{};
  return program.layer == Layer::written || works_in_own_folder() ||
         status_of(Path({rules().first_folder, library_note}).c_str(), note) == 0;
}

}  // namespace

long start_in_view(const Starter& starter, const Place& program, const char* real, Words arguments, Words environment) {
  const auto wanted = needs(rules().is_active && needs_audit(program));
  std::size_t count = count_of(environment);
  // On the stack, as this may be the child of a vfork.
  auto** entries = static_cast<char**>(alloca(sizeof(char*) * (count + wanted.size() + rules().items.size() + 1)));
  std::copy_n(environment, count, entries);
  // A script may well remove a variable on purpose, but not by clearing them all.
  const bool was_cleared = find_variable(environment, rules_variable) == nullptr;
  for (const Item& item : rules().items) {
    if (was_cleared && item.rule == carried_variable && item.name() != item.text &&
        find_variable(environment, item.name()) == nullptr)
      entries[count++] = const_cast<char*>(item.c_str());
  }
  for (const Need& need : wanted) {
    const char* value = find_variable(environment, need.name);
    const std::size_t size = size_to_meet(need, value);
    if (size == 0) continue;
    const auto sets_it = [&](char* entry) { return find_variable(std::array<char*, 2>{entry}.data(), need.name); };
    count = std::remove_if(entries, entries + count, sets_it) - entries;
    entries[count++] = write_entry(static_cast<char*>(alloca(size)), need, value);
  }
  entries[count] = nullptr;
  if (is_remote_launch(real, arguments)) return start_remote_shell(starter, real, arguments, entries);
  if (base_name(rules().is_active ? program.path.view() : real) == "srun")
    return start_srun(starter, real, arguments, entries);
  return starter.start(real, arguments, entries);
}

void restore_own_environment() {
  if (!rules().is_carrying) return;
  for (const Need& need : needs(false)) {
    const char* value = find_variable(environ, need.name);
    const std::size_t size = size_to_meet(need, value);
    if (size == 0) continue;
    ::setenv(need.name, write_entry(static_cast<char*>(alloca(size)), need, value) + std::strlen(need.name) + 1, 1);
  }
}

}  // namespace teamtune::view
