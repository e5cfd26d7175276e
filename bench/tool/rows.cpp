#include "rows.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>

#include "platform/launched.hpp"

namespace teamtune::tool {
namespace {

std::mutex rows_mutex;
// A forked child gets a file of its own for the rows that it adds.
pid_t owner = 0;
int file = -1;
off_t file_bytes = 0;
char* block = nullptr;
std::size_t used_bytes = counters::block_bytes;

// The space is claimed first, since a write to a mapping on a full disk would kill the program.
void add_block() {
  void* mapped = MAP_FAILED;
  if (file >= 0) {
    errno = ::posix_fallocate(file, file_bytes, counters::block_bytes);
    if (errno == 0)
      mapped = ::mmap(nullptr, counters::block_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, file_bytes);
  }
  if (mapped == MAP_FAILED) {
    static std::once_flag said;
    std::call_once(said,
                   [] { std::perror("teamtune: the profile will be incomplete, as its folder cannot be written"); });
    mapped = new char[counters::block_bytes]();
  }
  block = static_cast<char*>(mapped);
  file_bytes += counters::block_bytes;
  used_bytes = 0;
}

counters::Row& append(counters::Kind kind, std::string_view name, std::int64_t first, std::int64_t second,
                      counters::Pattern pattern = counters::Pattern::local) {
  name = name.substr(0, counters::longest_name);
  const std::size_t size = sizeof(counters::Row) +
                           ((name.size() / alignof(counters::Row) + 1) * alignof(counters::Row)) +
                           (counters::has_samples(pattern) ? sizeof(counters::Samples) : 0);
  if (used_bytes + size > counters::block_bytes) add_block();
  auto& row = *new (block + used_bytes) counters::Row();
  row.kind = kind;
  row.pattern = pattern;
  row.first = first;
  row.second = second;
  name.copy(block + used_bytes + sizeof row, name.size());
  std::atomic_signal_fence(std::memory_order_release);
  row.size = static_cast<std::uint32_t>(size);
  used_bytes += size;
  return row;
}

std::string fact_text(std::string_view key, std::string_view value) { return std::string(key) + '=' += value; }

void open_file() {
  owner = ::getpid();
  const char* folder = std::getenv(counters::folder_variable);
  std::string path = std::string(folder != nullptr ? folder : "") + "/XXXXXX";
  file = folder != nullptr ? ::mkostemp(path.data(), O_CLOEXEC) : -1;
  file_bytes = 0;
  used_bytes = counters::block_bytes;
  const LaunchedAs launched = launched_as().value_or(LaunchedAs());
  append(counters::Kind::fact, fact_text(counters::rank_fact, std::to_string(launched.rank)), 0, 0);
  append(counters::Kind::fact, fact_text(counters::ranks_fact, std::to_string(launched.size)), 0, 0);
}

}  // namespace

bool is_counting() {
  static const bool has_folder = std::getenv(counters::folder_variable) != nullptr;
  return has_folder;
}

counters::Row& add_row(counters::Kind kind, std::string_view name, std::int64_t first, std::int64_t second,
                       counters::Pattern pattern) {
  const std::scoped_lock lock(rows_mutex);
  if (owner != ::getpid()) open_file();
  return append(kind, name, first, second, pattern);
}

void add_fact(std::string_view key, std::string_view value) {
  if (is_counting()) add_row(counters::Kind::fact, fact_text(key, value));
}

}  // namespace teamtune::tool
