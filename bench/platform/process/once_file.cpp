#include "platform/process/once_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <mutex>
#include <teamtune/errors.hpp>
#include <teamtune/once.hpp>

#include "platform/host.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

// The file is a chain of records. Each has the place of its end, and then its key and its parts, each after its size.
// The place is written last, so a process that is killed leaves a chain that ends before its record.
int kept_copies = -1;

// A place in that file. Its members are false when the file ends, or has no room.
struct OnceCursor {
  std::uint64_t at = 0;

  template <class Transfer>
  bool pass(const Transfer& transfer, void* data, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
      const ssize_t count =
          transfer(kept_copies, static_cast<char*>(data) + done, bytes - done, static_cast<off_t>(at));
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return false;
      done += count;
      at += count;
    }
    return true;
  }

  bool read(const detail::OncePart& part) {
    std::uint64_t bytes = 0;
    return pass(::pread, &bytes, sizeof bytes) && pass(::pread, part(bytes).first, bytes);
  }

  bool write(const detail::OncePart& part) {
    const auto [data, size] = part(detail::unchanged);
    std::uint64_t bytes = size;
    return pass(::pwrite, &bytes, sizeof bytes) && pass(::pwrite, data, bytes);
  }
};

// Leaves the cursor at the parts of the record with this key, or else at the end of the chain.
bool find_copies(const std::vector<char>& key, OnceCursor& cursor) {
  for (std::uint64_t start = 0, end = 0;; start = end) {
    cursor.at = start;
    std::vector<char> its_key;
    if (!cursor.pass(::pread, &end, sizeof end) || end <= start || !cursor.read(detail::once_part(its_key))) {
      cursor.at = start;
      return false;
    }
    if (its_key == key) return true;
  }
}

bool has_room_for_copies(std::uint64_t file_bytes) {
  rlimit largest{};
  return static_cast<double>(file_bytes) < available_host_bytes() / 8 && ::getrlimit(RLIMIT_FSIZE, &largest) == 0 &&
         file_bytes < largest.rlim_cur;
}

void keep_copies(std::vector<char> key, std::vector<detail::OncePart> parts) {
  OnceCursor head;
  if (find_copies(key, head)) return;
  parts.insert(parts.begin(), detail::once_part(key));
  std::uint64_t end = head.at + sizeof end;
  OnceCursor body{.at = end};
  for (const detail::OncePart& part : parts) end += sizeof(std::uint64_t) + part(detail::unchanged).second;
  if (has_room_for_copies(end) && ::ftruncate(kept_copies, static_cast<off_t>(head.at)) == 0 &&
      std::ranges::all_of(parts, [&](const detail::OncePart& part) { return body.write(part); }))
    head.pass(::pwrite, &end, sizeof end);
}

}  // namespace

void open_once_file() { kept_copies = ::memfd_create("teamtune", MFD_CLOEXEC); }

void inherit_once_file(int descriptor) {
  kept_copies = ::fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? descriptor : -1;
}

int once_file() { return kept_copies; }

void detail::make_once(const std::string& key, const std::vector<OncePart>& parts, const std::function<void()>& make) {
  if (kept_copies < 0) return make();
  const std::vector<char> letters(key.begin(), key.end());
  if (OnceCursor cursor; find_copies(letters, cursor)) {
    if (std::ranges::all_of(parts, [&](const OncePart& part) { return cursor.read(part); })) return;
    throw RunError("cannot read what make_once has kept: " + system_error_text());
  }
  make();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  keep_copies(letters, parts);
}

std::string file_stamp(const std::string& path) {
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0) return path;
  return fmt::format("{} {} {} {} {}.{}", path, file.st_dev, file.st_ino, file.st_size, file.st_ctim.tv_sec,
                     file.st_ctim.tv_nsec);
}

}  // namespace teamtune
