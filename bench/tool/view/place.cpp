#include "place.hpp"

#include "platform/process/view_layout.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

// Hashes of paths at which the original is a folder and no link. The run cannot change that, and most of each path is
// such folders.
std::array<std::atomic<std::uint64_t>, 1024> original_folders;

std::atomic<std::uint64_t>& slot_for(std::uint64_t hash) {
  return original_folders[(hash ^ (hash >> 32U)) % original_folders.size()];
}

bool has_part(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// Does what the kernel does with a path, name by name, since a link in either layer may lead into the other.
class Walk {
 public:
  Walk(Place& place, Links links) : place_(place), links_(links) {}

  long along(int folder, const char* name) {
    rest_.assign({name});
    if (rest_.size() == 0) return -ENOENT;
    if (rest_.size() == Path::capacity) return -ENAMETOOLONG;
    if (name[0] == '/') {
      start_at_root();
    } else if (const long error = path_of(folder, place_.path); error != 0) {
      return error;
    }
    for (bool has_looked = false; true;) {
      next_ += std::strspn(rest_.data() + next_, "/");
      if (next_ == rest_.size()) return has_looked ? 0 : look(true);
      if (stays_in_kernel()) return 0;
      const std::string_view word(rest_.data() + next_, std::strcspn(rest_.data() + next_, "/"));
      next_ += word.size();
      const bool is_last = next_ + std::strspn(rest_.data() + next_, "/") == rest_.size();
      place_.ends_with_slash = is_last && next_ < rest_.size();
      place_.ends_with_dots = word == "." || word == "..";
      has_looked = !place_.ends_with_dots;
      if (word == "..") go_up();
      if (place_.ends_with_dots) continue;
      place_.path.push(word);
      if (const long error = look(is_last); error != 0) return error;
      if (wants_to_follow(is_last)) {
        if (const long error = follow(); error != 0) return error;
        has_looked = false;
      } else if (const long error = check_kind(is_last); error != 0) {
        return error;
      }
    }
  }

  // Finds the layer of the path so far. Below a folder that one of the run's trees lacks, it need not be asked again.
  long look(bool is_last) {
    const std::string_view path = place_.path.view();
    place_.status = {};
    place_.changed = {};
    if (is_shared(path)) {
      folder_ = {};
      place_.layer = Layer::shared;
      place_.real.assign({path});
      const long error = status_of(place_.real.c_str(), place_.status);
      return is_last ? 0 : error;
    }
    if (const std::string_view folder = folder_for(path); folder.data() != folder_.data()) {
      folder_ = folder;
      may_be_written_ = may_be_marked_ = true;
      place_.is_hidden = false;
    }
    if (may_be_marked_) look_for_mark();
    const std::uint64_t hash = hash_of(path);
    if (!is_last && !place_.is_hidden && slot_for(hash).load(std::memory_order_relaxed) == hash) {
      place_.layer = Layer::original;
      place_.status.st_mode = S_IFDIR;
      return 0;
    }
    const long error = look_in_layers();
    if (place_.layer == Layer::original && place_.is_folder()) slot_for(hash).store(hash, std::memory_order_relaxed);
    place_.is_diverted = place_.is_diverted || place_.layer != Layer::original;
    return error;
  }

 private:
  void look_for_mark() {
    struct stat mark{};
    locate(removed_tree, place_.path.view(), place_.real);
    const long error = status_of(place_.real.c_str(), mark);
    place_.is_hidden = error == -ENOTDIR || S_ISREG(mark.st_mode);
    may_be_marked_ = S_ISDIR(mark.st_mode);
  }

  long look_in_layers() {
    if (may_be_written_) {
      place_.use_written();
      const long error = status_of(place_.real.c_str(), place_.status);
      if (error == -ENAMETOOLONG) return error;
      may_be_written_ = error == 0;
    }
    place_.layer = may_be_written_ ? Layer::written : Layer::missing;
    if (place_.is_hidden || (may_be_written_ && !place_.is_folder())) return 0;
    struct stat original{};
    const long error = status_of(place_.path.c_str(), original);
    if (may_be_written_ && !S_ISDIR(original.st_mode)) return 0;
    if (error != 0) return error == -ENOENT || error == -ENOTDIR ? 0 : error;
    place_.changed = place_.status.st_mtim;
    place_.status = original;
    place_.layer = Layer::original;
    place_.real.assign({place_.path.view()});
    return 0;
  }

  // Programs that look at the hardware read thousands of these files.
  bool stays_in_kernel() {
    const std::string_view rest = rest_.data() + next_;
    const bool may_lead_out = has_part(rest, "fd/") || has_part(rest, "cwd") || has_part(rest, "root");
    if (has_part(rest, "..") || (place_.path.view() != "/sys" && (place_.path.view() != "/proc" || may_lead_out)))
      return false;
    place_.path.push(rest);
    place_.real.assign({place_.path.view()});
    place_.status = {};
    return true;
  }

  bool wants_to_follow(bool is_last) const {
    if (!S_ISLNK(place_.status.st_mode)) return false;
    if (!is_last) return true;
    if (links_ == Links::never_follow || (links_ == Links::keep && !place_.ends_with_slash)) return false;
    if (!is_within(place_.path.view(), "/proc")) return true;
    // The kernel follows these, as many lead to no path. One that may be written through leads to no original.
    if (links_ != Links::follow_to_change || (place_.status.st_mode & S_IWUSR) != 0) return false;
    struct stat target{};
    return kernel(SYS_newfstatat, AT_FDCWD, place_.real.c_str(), &target, 0) == 0 && target.st_nlink > 0 &&
           (S_ISREG(target.st_mode) || S_ISDIR(target.st_mode));
  }

  long check_kind(bool is_last) const {
    if (is_last && (!place_.ends_with_slash || place_.layer == Layer::missing || place_.layer == Layer::shared))
      return 0;
    if (place_.layer == Layer::missing) return -ENOENT;
    return place_.is_folder() ? 0 : -ENOTDIR;
  }

  long follow() {
    constexpr int most_links = 40;
    if (++links_followed_ > most_links) return -ELOOP;
    Path target;
    if (const long error = read_link(place_.real.c_str(), target); error != 0) return error;
    target.append(rest_.data() + next_);
    rest_.assign({target.view()});
    next_ = 0;
    go_up();
    if (rest_.view().starts_with('/')) start_at_root();
    return 0;
  }

  void start_at_root() {
    place_.path.resize(0);
    to_view(rest_);
  }

  void go_up() {
    place_.path.pop();
    folder_ = {};
  }

  Place& place_;
  Links links_;
  Path rest_;
  std::size_t next_ = 0;
  int links_followed_ = 0;
  // The run's folder that the next two are about.
  std::string_view folder_;
  bool may_be_written_ = true;
  bool may_be_marked_ = true;
};

}  // namespace

Place::Place(int folder, const char* name, Links links) {
  if (name == nullptr) {
    error = -EFAULT;
  } else if (rules().is_active) {
    error = Walk(*this, links).along(folder, name);
    if (layer == Layer::shared && ends_with_slash) real.append("/");
  } else {
    layer = Layer::shared;
    if (name[0] == '\0') error = -ENOENT;
    if (name[0] != '/' && folder != AT_FDCWD) real.assign({DescriptorLink(folder).view(), "/"});
    real.append(name);
  }
}

Place::Place(const Place& folder, const char* name) : path({folder.path.view(), "/", name}) {
  error = Walk(*this, Links::never_follow).look(true);
}

bool Place::covers_original() const {
  struct stat original{};
  return layer == Layer::original || (!is_hidden && status_of(path.c_str(), original) == 0);
}

void Place::use_written() { locate(written_tree, path.view(), real); }

void locate(const char* tree, std::string_view path, Path& result) { result.assign({folder_for(path), tree, path}); }

bool works_in_own_folder() {
  Path here;
  return kernel(SYS_getcwd, here.data(), Path::capacity) > 0 && std::strstr(here.data(), folder_prefix) != nullptr;
}

long read_link(const char* real, Path& target) {
  const long size = kernel(SYS_readlinkat, AT_FDCWD, real, target.data(), Path::capacity);
  target.resize(std::max(0L, size));
  return std::min(0L, size);
}

long path_of(int descriptor, Path& path) {
  if (descriptor == AT_FDCWD) {
    const long size = kernel(SYS_getcwd, path.data(), Path::capacity);
    if (size < 0) return size;
    path.resize(size - 1);
  } else if (descriptor < 0 || read_link(DescriptorLink(descriptor).c_str(), path) != 0) {
    return -EBADF;
  }
  if (!path.view().starts_with('/')) return -ENOTDIR;
  if (path.size() == 1) path.resize(0);
  to_view(path);
  return 0;
}

}  // namespace teamtune::view
