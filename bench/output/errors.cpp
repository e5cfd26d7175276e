#include "output/errors.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <teamtune/errors.hpp>

#include "support/files.hpp"

namespace teamtune {

int exit_status_of(const std::exception& error) { return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3; }

std::string message_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
  const auto* on_disk = dynamic_cast<const std::filesystem::filesystem_error*>(&error);
  if (on_disk == nullptr || on_disk->path1().empty()) return error.what();
  return fmt::format("cannot use {}: {}", on_disk->path1().string(), error_text(on_disk->code()));
}

void print_error(const std::exception& error) {
  std::fflush(stdout);
  std::fputs(fmt::format("error: {}\n", message_of(error)).c_str(), stderr);
}

}  // namespace teamtune
