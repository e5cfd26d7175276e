#include "arrival.hpp"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "kernel.hpp"
#include "platform/process/preloadable.hpp"
#include "platform/process/view_layout.hpp"
#include "rules.hpp"
#include "support/launched.hpp"

namespace teamtune::view {
namespace {

std::array<char, 17> table_mark;

void say(const Path& line) { kernel(SYS_write, STDERR_FILENO, line.c_str(), line.size()); }

// To go on would give a result that holds for only some of the ranks.
[[noreturn]] void give_up(const LaunchedAs& launched, std::string_view what, std::string_view advice) {
  const bool speaks = launched.rank_on_node <= 0;
  if (speaks) say(Path({unseen_error, HostName().view(), " cannot see ", what, "; ", advice, "\n"}));
  // A launcher ends the job when one rank fails, and drops what it has not yet passed on.
  ::usleep(speaks ? 300'000 : 3'000'000);
  // MPICH's launcher would leave the others waiting for a rank that has never spoken to it.
  constexpr std::string_view abort = "cmd=abort exitcode=126\n";
  if (std::getenv("MPI_LOCALNRANKS") != nullptr)
    kernel(SYS_write, launch::number_in("PMI_FD", -1), abort.data(), abort.size());
  ::_exit(unseen_status);
}

void answer_roll_call(const LaunchedAs& launched) {
  const OpenFile note(Path({rules().hosts_folder, "/", ranks_note, HostName().view()}).c_str(),
                      O_WRONLY | O_CREAT | O_APPEND, 0600);
  Path text;
  if (note.error() == -ENOENT || note.error() == -EACCES) {
    const std::string_view folder = rules().hosts_folder;
    give_up(launched, up_to(folder, folder.rfind(folder_prefix) - 1), "it must be a folder that all nodes share");
  }
  text.append_number(hash_of(launched.launch));
  text.append(" ");
  text.append_number(launched.rank);
  text.append(" ");
  text.append_number(launched.is_size_known ? launched.size : 0);
  text.append("\n");
  kernel(SYS_write, note.get(), text.data(), text.size());
}

// All ranks must come to the same, so this goes only by what the launcher tells them all alike.
void take_variable_of_layout(const LaunchedAs& launched) {
  // A shell has functions of its own by these names, and is not ready for them yet.
  const auto put = [](const char* entry) {
    return reinterpret_cast<int (*)(const char*)>(::dlsym(RTLD_NEXT, "putenv"))(entry);
  };
  Path key;
  key.append_number(launched.size_on_node == launched.size ? 0 : launched.size);
  key.append(" ");
  const bool is_known = launched.size_on_node > 0 && launched.is_size_known;
  bool has_any = false;
  for (const auto& [rule, text] : rules().items) {
    if (rule != layout_variable) continue;
    const char* entry = text.data() + text.find(' ') + 1;
    if (is_known && text.starts_with(key.view())) return static_cast<void>(put(entry));
    // A name alone removes the variable, which a launch around this one may have set.
    if (!std::exchange(has_any, true)) put(Path({{entry, std::strcspn(entry, "=")}}).c_str());
  }
  // Under Slurm, mpiexec's daemons are tasks too.
  const std::string_view program = program_invocation_short_name;
  if (!has_any || launched.rank > 0 || program == "prted" || program == "orted" || program == "nice") return;
  if (constexpr const char* mark = "TEAMTUNE_HAS_WARNED=1";
      find_variable(environ, {mark, std::strcspn(mark, "=")}) == nullptr) {
    put(mark);
    say(
        Path({"teamtune: warning: the table's MPI algorithms are not used: they are for another spread of ranks over "
              "nodes\n"}));
  }
}

// Only the first process on a host checks. The user may well remove the table while a long job goes on.
void require_table(const LaunchedAs& launched) {
  const auto items = rules().items;
  const auto table = std::ranges::find(items.rbegin(), items.rend(), needed_table, &Item::rule);
  if (table == items.rend()) return;
  std::snprintf(table_mark.data(), table_mark.size(), "%016lx", hash_of(Path({HostName().view(), table->text}).view()));
  const char* marks = find_variable(environ, seen_table_variable);
  if ((marks == nullptr || std::strstr(marks, table_mark.data()) == nullptr) && ::access(table->c_str(), R_OK) != 0)
    give_up(launched, table->text, "put the table in a folder that all nodes share");
}

[[gnu::constructor]] void arrive() {
  const auto launched = rules().is_carrying ? launched_as() : std::nullopt;
  if (!launched) return;
  if (*rules().hosts_folder != '\0') answer_roll_call(*launched);
  require_table(*launched);
  take_variable_of_layout(*launched);
}

}  // namespace

std::string_view seen_table() { return table_mark.data(); }

}  // namespace teamtune::view
