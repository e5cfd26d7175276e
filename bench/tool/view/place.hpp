#pragma once

#include "kernel.hpp"
#include "path.hpp"

namespace teamtune::view {

/// What to do with a symbolic link at the end of a path.
enum class Links {
  follow,
  /// The same for a call that changes the file, which must not reach an original through /proc/self/fd.
  follow_to_change,
  /// Unless a slash comes after it.
  keep,
  /// For a call on the name itself, such as unlink.
  never_follow,
};

inline Links links_for(int at_flags, Links otherwise = Links::follow) {
  return (at_flags & AT_SYMLINK_NOFOLLOW) != 0 ? Links::keep : otherwise;
}

enum class Layer {
  missing,
  /// The user's own, which is only read. A folder stays in this layer whatever the run does inside it.
  original,
  written,
  /// The real thing, which may or may not be there.
  shared,
};

/// What a path leads to in the view.
struct Place {
  Place(int folder, const char* name, Links links);
  /// An entry of a folder.
  Place(const Place& folder, const char* name);

  /// An error unless there is something for the kernel to look at.
  long found() const { return error == 0 && layer == Layer::missing ? -ENOENT : error; }
  bool is_folder() const { return S_ISDIR(status.st_mode); }
  /// Whether an original would show here if the run's own file did not.
  bool covers_original() const;
  /// Points `real` at the run's own file.
  void use_written();

  /// Absolute, and without links.
  Path path;
  /// Where the kernel finds it.
  Path real;
  /// What went wrong on the way to it.
  long error = 0;
  Layer layer = Layer::missing;
  struct stat status{};
  /// For an original folder: when the run last changed its entries.
  timespec changed{};
  /// Whether the run has removed the original, or a folder above it.
  bool is_hidden = false;
  bool ends_with_slash = false;
  bool ends_with_dots = false;
  /// Whether the kernel would get elsewhere with the caller's own words.
  bool is_diverted = false;
};

/// Where in the run's folder `tree` has this path.
void locate(const char* tree, std::string_view path, Path& result);

/// What a real symbolic link holds.
long read_link(const char* real, Path& target);

/// The path at which the run sees an open file, or with AT_FDCWD its working directory.
long path_of(int descriptor, Path& path);

/// Whether the working directory is one that the run has made, so that the kernel takes .. to be somewhere else.
bool works_in_own_folder();

/// The kernel's link to an open file.
struct DescriptorLink : Path {
  explicit DescriptorLink(int descriptor) : Path({"/proc/self/fd/"}) { append_number(descriptor); }
};

}  // namespace teamtune::view
