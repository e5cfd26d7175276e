#include "rows.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "support/cpu_model.hpp"
#include "support/launched.hpp"

namespace teamtune::tool {
namespace {

std::mutex rows_mutex;
// A forked child opens the file again, and gets blocks of its own for the rows that it adds.
pid_t owner = 0;
// It stays open to the end, when closing it has NFS write the mappings back.
int file = -1;
char* block = nullptr;
std::size_t used_bytes = counters::block_bytes;

// Two nodes must not share one, since a shared file system does not keep their mappings in step.
std::string file_of_node() {
  const char* folder = std::getenv(counters::folder_variable);
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  return folder != nullptr ? std::string(folder) + '/' + HostName().nodename + '-' + boot : "";
}

// The space is written first, since a write to a mapping on a full disk would kill the program. Null on a failure.
char* appended_block() {
  static const std::vector<char> zeros(counters::block_bytes);
  if (file < 0) return nullptr;
  const off_t end = ::write(file, zeros.data(), zeros.size()) == std::ssize(zeros) ? ::lseek(file, 0, SEEK_CUR) : -1;
  const off_t start = end - std::ssize(zeros);
  // A page may be larger than a block.
  const off_t before = start % ::sysconf(_SC_PAGESIZE);
  void* mapped = end % std::ssize(zeros) == 0
                     ? ::mmap(nullptr, before + zeros.size(), PROT_READ | PROT_WRITE, MAP_SHARED, file, start - before)
                     : MAP_FAILED;
  return mapped != MAP_FAILED ? static_cast<char*>(mapped) + before : nullptr;
}

std::string fact_text(std::string_view key, std::string_view value) { return std::string(key) + '=' += value; }

void add_block();

counters::Row& append(counters::Kind kind, std::string_view name, std::int64_t first, std::int64_t second,
                      counters::Pattern pattern = counters::Pattern::local) {
  name = name.substr(0, counters::longest_name);
  const std::size_t size = sizeof(counters::Row) +
                           ((name.size() / alignof(counters::Row) + 1) * alignof(counters::Row)) +
                           counters::details_bytes(kind, pattern);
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

void add_block() {
  block = appended_block();
  if (block == nullptr) {
    static std::once_flag said;
    std::call_once(said,
                   [] { std::perror("teamtune: the profile will be incomplete, as its folder cannot be written"); });
    block = new char[counters::block_bytes]();
  }
  used_bytes = 0;
  static const LaunchedAs launched = launched_as().value_or(LaunchedAs());
  append(counters::Kind::fact, fact_text(counters::rank_fact, std::to_string(launched.rank)), 0, 0);
  append(counters::Kind::fact, fact_text(counters::ranks_fact, std::to_string(launched.size)), 0, 0);
}

// One rank speaks for all, since the kernel is slow to list a node of many CPUs.
void describe_host() {
  if (launched_as().value_or(LaunchedAs()).rank != 0) return;
  append(counters::Kind::fact, fact_text(counters::host_fact, HostName().view()), 0, 0);
  append(counters::Kind::fact, fact_text(counters::cpu_fact, detail::read_cpu_name().data()), 0, 0);
}

}  // namespace

bool is_counting() {
  static const bool has_folder = std::getenv(counters::folder_variable) != nullptr;
  return has_folder;
}

bool is_profiling() {
  static const bool is_asked = std::getenv(counters::profiler_variable) != nullptr;
  return is_asked;
}

counters::Row& add_row(counters::Kind kind, std::string_view name, std::int64_t first, std::int64_t second,
                       counters::Pattern pattern) {
  const std::scoped_lock lock(rows_mutex);
  if (std::exchange(owner, ::getpid()) != ::getpid()) {
    file = ::open(file_of_node().c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    add_block();
    if (is_profiling()) describe_host();
  }
  return append(kind, name, first, second, pattern);
}

void add_fact(std::string_view key, std::string_view value) {
  if (is_counting()) add_row(counters::Kind::fact, fact_text(key, value));
}

}  // namespace teamtune::tool
