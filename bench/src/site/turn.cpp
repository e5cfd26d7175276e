#include "site/turn.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <teamtune/errors.hpp>

namespace teamtune {

Turn::Turn(const std::filesystem::path& folder)
    : path_(turn_file(folder)), file_(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (file_.get() < 0) throw RunError(fmt::format("cannot write {}: {}", path_.string(), system_error_text()));
}

// A lock of the process, and not of the open file, which a forked child would share.
void Turn::set(short type) const {
  flock whole{};
  whole.l_type = type;
  while (::fcntl(file_.get(), F_SETLKW, &whole) != 0) {
    if (errno == EINTR) continue;
    throw RunError(fmt::format("cannot lock {}: {}; choose an --out on a file system with locks", path_.string(),
                               system_error_text()));
  }
}

void Turn::lock() const { set(F_WRLCK); }

void Turn::unlock() const { set(F_UNLCK); }

void Turn::wait_until_free() const {
  set(F_RDLCK);
  unlock();
}

}  // namespace teamtune
