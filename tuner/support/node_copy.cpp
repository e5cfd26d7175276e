#include "support/node_copy.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <teamtune/errors.hpp>

#include "support/launched.hpp"
#include "support/process_lock.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// Opening it has NFS ask its server how the file is now.
std::string name_of_version(const std::filesystem::path& path) {
  struct stat file{};
  ::fstat(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)).get(), &file);
  return "teamtune-" + digest(fmt::format("{} {} {} {}.{}", file.st_dev, file.st_ino, file.st_size, file.st_ctim.tv_sec,
                                          file.st_ctim.tv_nsec));
}

// The first rank may have been stopped while it read.
std::unique_lock<const ProcessLock> wait_for_turn(const ProcessLock& lock) {
  constexpr int most_naps = 10'000;
  std::unique_lock turn(lock, std::defer_lock);
  for (int naps = 0; naps < most_naps && !turn.try_lock(); ++naps) ::usleep(1000);
  return turn;
}

// It stays open through an exec, as the lock does, which lets `srun teamtune run` share it too.
void post_copy(const Bulk<char>& bytes, const std::string& name, const ProcessLock& lock) {
  // A program may read ever new tables.
  constexpr int most_copies = 8;
  static std::atomic<int> copies = 0;
  rlimit largest{};
  if (++copies > most_copies || ::getrlimit(RLIMIT_FSIZE, &largest) != 0 || bytes.size() >= largest.rlim_cur) return;
  const int copy = ::memfd_create(name.c_str(), 0);
  if (::write(copy, bytes.data(), bytes.size()) == std::ssize(bytes)) return lock.post(copy);
  ::close(copy);
}

bool is_copy(const std::string& link, const std::string& name) {
  struct stat copy{};
  std::error_code is_gone;
  return std::filesystem::read_symlink(link, is_gone).native().starts_with("/memfd:" + name) &&
         ::stat(link.c_str(), &copy) == 0 && copy.st_uid == ::geteuid();
}

}  // namespace

Bulk<char> read_once_a_node(const std::filesystem::path& path) {
  const LaunchedAs launched = launched_as().value_or(LaunchedAs());
  if (!launched.may_have_others() || launched.size_on_node == 1) return read_plain_file(path);
  try {
    const std::string name = name_of_version(path);
    const ProcessLock lock = ProcessLock::on_node(name);
    auto turn = lock.posted() ? std::unique_lock<const ProcessLock>() : wait_for_turn(lock);
    const std::optional<std::string> link = lock.posted();
    if (turn && !link) {
      Bulk<char> bytes = read_plain_file(path);
      if (name_of_version(path) == name) post_copy(bytes, name, lock);
      return bytes;
    }
    turn = {};
    if (link && is_copy(*link, name)) return read_plain_file(*link);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a fault of the file's own comes again
  }
  return read_plain_file(path);
}

}  // namespace teamtune
