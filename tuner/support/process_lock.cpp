#include "support/process_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <teamtune/errors.hpp>

#include "support/launched.hpp"

namespace teamtune {
namespace {

constexpr unsigned descriptor_bits = 20;

flock range_of(short type, off_t start, off_t length) {
  flock range{};
  range.l_type = type;
  range.l_start = start;
  range.l_len = length;
  return range;
}

}  // namespace

ProcessLock ProcessLock::on_file(const std::filesystem::path& path) {
  auto file = std::make_shared<Descriptor>(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file->get() < 0) throw RunError(fmt::format("cannot write {}: {}", path.string(), system_error_text()));
  return {file, 0, path.string() + ", so choose an --out on a file system with locks"};
}

ProcessLock ProcessLock::on_node(const std::string& name) {
  // Every Linux has this device, anybody may write to it, and no program does. Closing it would drop all our locks.
  constexpr const char* device = "/dev/full";
  static const auto& file = *new std::shared_ptr(std::make_shared<Descriptor>(::open(device, O_RDWR)));
  const std::size_t hash = std::hash<std::string>()(fmt::format("{} {} {}", ::geteuid(), HostName().view(), name));
  return {file, static_cast<off_t>((hash >> (descriptor_bits + 2)) << descriptor_bits), device};
}

bool ProcessLock::set(int command, short type, off_t offset) const {
  for (flock range = range_of(type, start_ + offset, 1); ::fcntl(file_->get(), command, &range) != 0;) {
    if (errno == EAGAIN || errno == EACCES) return false;
    if (errno != EINTR) throw RunError(fmt::format("cannot lock {}: {}", subject_, system_error_text()));
  }
  return true;
}

void ProcessLock::lock() const { set(F_SETLKW, F_WRLCK); }

bool ProcessLock::try_lock() const { return set(F_SETLK, F_WRLCK); }

void ProcessLock::unlock() const { set(F_SETLKW, F_UNLCK); }

void ProcessLock::wait_until_free() const {
  set(F_SETLKW, F_RDLCK);
  unlock();
}

// A read lock, since the kernel would join one of the same type to its neighbour.
void ProcessLock::post(int descriptor) const { set(F_SETLK, F_RDLCK, 1 + descriptor); }

std::optional<std::string> ProcessLock::posted() const {
  flock range = range_of(F_WRLCK, start_ + 1, (off_t{1} << descriptor_bits) - 1);
  if (::fcntl(file_->get(), F_GETLK, &range) != 0 || range.l_type == F_UNLCK) return std::nullopt;
  return fmt::format("/proc/{}/fd/{}", range.l_pid, range.l_start - start_ - 1);
}

}  // namespace teamtune
