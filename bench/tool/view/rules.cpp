#include "rules.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "kernel.hpp"
#include "platform/process/preloadable.hpp"
#include "platform/process/view_layout.hpp"

namespace teamtune::view {
namespace {

Rules the_rules;
std::span<Item> items;
// Where Slurm's PMIx server, which is no part of the run, shares memory with the ranks.
std::string_view server_folder;
bool has_read_rules = false;

char* decode(const char*& from, char* to) {
  const auto digit = [](char letter) { return letter <= '9' ? letter - '0' : letter - 'A' + 10; };
  for (; *from != ':' && *from != '\0'; ++from) {
    const bool is_escape = from[0] == '%' && from[1] != '\0' && from[2] != '\0';
    *to++ = is_escape ? static_cast<char>((16 * digit(from[1])) + digit(from[2])) : *from;
    if (is_escape) from += 2;
  }
  return to;
}

void read_rules(std::string_view value, std::string_view server) {
  const std::size_t count = std::ranges::count(value, ':');
  const std::size_t setting_size = sizeof rules_variable + value.size() + 1;
  const long memory = kernel(SYS_mmap, 0, (count * sizeof(Item)) + (2 * setting_size) + server.size(),
                             PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // To go on without a view would be to write to the user's files.
  if (memory < 0) kernel(SYS_exit_group, 126);
  items = {reinterpret_cast<Item*>(memory), count};  // NOLINT(performance-no-int-to-ptr)
  // Copies, since a program may write over its environment.
  char* free = reinterpret_cast<char*>(items.data() + count);
  the_rules.setting = free;
  free = std::copy_n(value.data() - sizeof rules_variable, setting_size, free);
  server_folder = {free, server.size()};
  free = std::ranges::copy(server, free).out;
  const char* from = value.data();
  for (Item& item : items) {
    char* end = decode(from, free);
    if (end != free) item = {.rule = *free, .text = {free + 1, end}};
    if (item.rule == library_name) the_rules.library = free + 1;
    if (item.rule == library_folder) the_rules.library_folder = free + 1;
    if (item.rule == preloads) the_rules.preloads = free + 1;
    if (item.rule == agent_program) the_rules.agent = free + 1;
    if (item.rule == hosts_folder) the_rules.hosts_folder = free + 1;
    if (item.rule == run_folder && *the_rules.first_folder == '\0') the_rules.first_folder = free + 1;
    free = end + 1;
    ++from;
  }
  the_rules.items = items;
  the_rules.is_carrying = true;
  the_rules.is_active = *the_rules.first_folder != '\0';
}

// Before there are threads, and before the program can change its environment.
[[gnu::constructor]] void read_rules_early() { rules(); }

}  // namespace

const Rules& rules() {
  if (has_read_rules || environ == nullptr) return the_rules;
  has_read_rules = true;
  // It works on the real files, and gives its host rules of its own.
  if (std::string_view(program_invocation_short_name) == agent_name) return the_rules;
  const char* server = find_variable(environ, "PMIX_SERVER_TMPDIR");
  std::string_view folder = server != nullptr ? server : "";
  while (folder.ends_with('/')) folder.remove_suffix(1);
  if (const char* value = find_variable(environ, rules_variable))
    read_rules(value, base_name(folder).starts_with("pmix.") ? folder : "");
  return the_rules;
}

std::string_view folder_for(std::string_view path) {
  std::string_view latest;
  for (const Item& item : items) {
    if (item.rule == run_folder) latest = item.text;
    if ((item.rule == served_path || item.rule == served_mount) && is_within(path, item.text)) return latest;
  }
  return the_rules.first_folder;
}

bool is_shared(std::string_view path) {
  if (is_within(path, "/proc") || is_within(path, "/sys") || (is_within(path, "/dev") && !is_within(path, "/dev/shm")))
    return true;
  if (path.find(folder_prefix) != std::string_view::npos) return true;
  for (const Item& item : items) {
    if (item.rule == shared_path && is_within(path, item.text)) return true;
    if (item.rule == unlisted_path && path == item.text) return true;
    if (item.rule == shared_prefix && path.starts_with(item.text)) return true;
  }
  return !server_folder.empty() && is_within(path, server_folder);
}

std::string_view unlisted_in(std::string_view folder) {
  for (const Item& item : items) {
    if (item.rule == unlisted_path && item.text.rfind('/') == folder.size() && item.text.starts_with(folder))
      return base_name(item.text);
  }
  return {};
}

void to_view(Path& path) {
  for (const Item& item : items) {
    if (item.rule != run_folder || !path.view().starts_with(item.text)) continue;
    if (is_within(path.c_str() + item.text.size(), written_tree))
      return path.remove_prefix(item.text.size() + std::strlen(written_tree));
  }
}

}  // namespace teamtune::view
