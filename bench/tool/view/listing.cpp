// Directory streams. Each is the C library's own, so that dirfd works. Where both layers have a say, its entries come
// from a list of ours instead.

#include <cstddef>
#include <cstdlib>

#include "calls.hpp"
#include "entries.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

// These are never freed, only used again, so that threads need no lock to search them.
struct Listing {
  std::atomic<DIR*> stream;
  Listing* next;
  char* records;
  std::size_t capacity;
  std::size_t size;
  std::size_t position;
};

std::atomic<Listing*> listings;

Listing* find_listing(DIR* stream) {
  Listing* listing = listings.load();
  while (listing != nullptr && listing->stream.load() != stream) listing = listing->next;
  return listing;
}

Listing* new_listing(DIR* stream) {
  for (Listing* listing = listings.load(); listing != nullptr; listing = listing->next) {
    if (DIR* none = nullptr; listing->stream.compare_exchange_strong(none, stream)) return listing;
  }
  auto* listing = static_cast<Listing*>(std::calloc(1, sizeof(Listing)));
  if (listing == nullptr) return nullptr;
  listing->stream = stream;
  while (!listings.compare_exchange_weak(listing->next, listing)) {
  }
  return listing;
}

void forget_listing(DIR* stream) {
  if (Listing* listing = stream != nullptr ? find_listing(stream) : nullptr) listing->stream = nullptr;
}

long add_record(Listing& listing, const dirent64& entry) {
  // Callers copy whole structures, also from the last record.
  if (const std::size_t needed = listing.size + entry.d_reclen + sizeof entry; needed > listing.capacity) {
    void* larger = std::realloc(listing.records, 2 * needed);
    if (larger == nullptr) return -ENOMEM;
    listing.records = static_cast<char*>(larger);
    listing.capacity = 2 * needed;
  }
  std::memcpy(listing.records + listing.size, &entry, entry.d_reclen);
  listing.size += entry.d_reclen;
  return 0;
}

bool is_in_tree(const char* tree, const Path& path) {
  Path real;
  struct stat status{};
  locate(tree, path.view(), real);
  return status_of(real.c_str(), status) == 0;
}

long read_entries(DIR* stream) {
  forget_listing(stream);
  Path path;
  if (!rules().is_active || path_of(::dirfd(stream), path) != 0 || is_shared(path.view())) return 0;
  if (!is_in_tree(written_tree, path) && !is_in_tree(removed_tree, path) && unlisted_in(path.view()).empty()) return 0;
  Listing* listing = new_listing(stream);
  if (listing == nullptr) return -ENOMEM;
  listing->size = listing->position = 0;
  const Place folder(AT_FDCWD, path.c_str(), Links::keep);
  if (folder.found() != 0) return 0;
  return for_each_entry(folder, [&](const dirent64& entry) { return add_record(*listing, entry); });
}

}  // namespace

DIR* open_stream(int parent, const char* path) {
  const long folder = open_at(parent, path, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC, 0);
  return folder < 0 ? fail(folder) : ::fdopendir(static_cast<int>(folder));
}

}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_REPLACE(int, closedir, (DIR * stream)) {
  forget_listing(stream);
  return TEAMTUNE_NEXT(closedir)(stream);
}

TEAMTUNE_REPLACE(DIR*, fdopendir, (int folder)) {
  DIR* stream = TEAMTUNE_NEXT(fdopendir)(folder);
  const long error = stream != nullptr ? read_entries(stream) : 0;
  if (error != 0) teamtune_closedir(stream);
  return error != 0 ? fail(error) : stream;
}

TEAMTUNE_REPLACE(DIR*, opendir, (const char* path)) { return open_stream(AT_FDCWD, path); }

TEAMTUNE_REPLACE(dirent64*, readdir, (DIR * stream)) {
  Listing* listing = find_listing(stream);
  if (listing == nullptr) {
    dirent64* entry = TEAMTUNE_NEXT(readdir)(stream);
    return entry != nullptr && is_private_folder(entry->d_name) ? teamtune_readdir(stream) : entry;
  }
  if (listing->position >= listing->size) return nullptr;
  auto* entry = reinterpret_cast<dirent64*>(listing->records + listing->position);
  listing->position += entry->d_reclen;
  entry->d_off = static_cast<off_t>(listing->position);
  return entry;
}
TEAMTUNE_ALIAS(readdir64, readdir);

TEAMTUNE_REPLACE(int, readdir_r, (DIR * stream, dirent64* buffer, dirent64** result)) {
  const int earlier = errno;
  errno = 0;
  const dirent64* entry = teamtune_readdir(stream);
  const int error = entry == nullptr ? errno : 0;
  errno = earlier;
  if (entry != nullptr) std::memcpy(buffer, entry, offsetof(dirent64, d_name) + std::strlen(entry->d_name) + 1);
  *result = entry != nullptr ? buffer : nullptr;
  return error;
}
TEAMTUNE_ALIAS(readdir64_r, readdir_r);

TEAMTUNE_REPLACE(void, rewinddir, (DIR * stream)) {
  TEAMTUNE_NEXT(rewinddir)(stream);
  read_entries(stream);
}

TEAMTUNE_REPLACE(long, telldir, (DIR * stream)) {
  const Listing* listing = find_listing(stream);
  return listing != nullptr ? static_cast<long>(listing->position) : TEAMTUNE_NEXT(telldir)(stream);
}

TEAMTUNE_REPLACE(void, seekdir, (DIR * stream, long position)) {
  Listing* listing = find_listing(stream);
  if (listing == nullptr) return TEAMTUNE_NEXT(seekdir)(stream, position);
  listing->position = position;
}
