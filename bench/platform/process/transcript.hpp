#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string_view>

namespace teamtune {

/// What a command has printed. It waits in a temporary file, since to read it any sooner would slow the command down.
class Transcript {
 public:
  /// A longer line is read in pieces of whole words.
  static constexpr std::size_t longest_line = 4096;

  /// Throws RunError when the file cannot be written.
  void add(bool is_error_text, std::string_view text);
  /// The lines of both streams, in the order in which they were completed.
  void for_each_line(const std::function<void(std::string_view)>& take) const;

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  std::unique_ptr<std::FILE, Closer> file_;
};

}  // namespace teamtune
