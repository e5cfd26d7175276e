#pragma once

#include <string>
#include <vector>

namespace teamtune {

struct LookupOptions {
  std::string table;
  std::string workload;
  /// Each as NAME=VALUE.
  std::vector<std::string> problem;
  /// Empty when not given.
  std::string backend;
  bool any_machine = false;
  bool json = false;
};

/// Prints what an application on this machine would get from the table.
void print_lookup(const LookupOptions& options);

}  // namespace teamtune
