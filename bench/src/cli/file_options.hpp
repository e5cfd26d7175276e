#pragma once

#include "cli/arguments.hpp"
#include "platform/file_options.hpp"

namespace teamtune {

/// For each command of ours that runs one of the user's many times.
inline void add_file_options(CLI::App& app, FileOptions& files) {
  const CLI::Validator is_path([](const std::string& text) { return text.empty() ? "the path is empty" : ""; }, "");
  CLI::Option* rewrites = app.add_option("--rewrites", files.rewrites,
                                         "Let runs use the real files, and put this one back after each; repeatable")
                              ->type_name("FILE")
                              ->check(is_path)
                              ->allow_extra_args(false);
  app.add_flag("--rewrites-nothing", files.rewrites_nothing, "Let runs use the real files, as they rewrite none")
      ->excludes(rewrites);
  app.add_option("--shared-path", files.shared_paths, "Let all runs write to this real file or folder; repeatable")
      ->type_name("PATH")
      ->check(is_path)
      ->allow_extra_args(false);
}

}  // namespace teamtune
