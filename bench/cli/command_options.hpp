#pragma once

#include "cli/arguments.hpp"
#include "platform/process/figure.hpp"
#include "platform/process/file_options.hpp"

namespace teamtune {

/// For each command of ours that runs one of the user's many times.
inline void add_file_options(CLI::App& app, FileOptions& files) {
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

/// For each command of ours that can go by a figure which the user's command prints.
inline void add_figure_options(CLI::App& app, FigureOptions& figure) {
  CLI::Option* time =
      app.add_option("--time-from", figure.time_from, "Captures a time from a command's output, in place of wall time")
          ->type_name("REGEX");
  app.add_option("--rate-from", figure.rate_from, "The same for a figure where more is better")
      ->type_name("REGEX")
      ->excludes(time);
  app.add_option("--time-unit", figure.time_unit, "Says that the figure is a time, and its unit if it prints none")
      ->type_name("UNIT")
      ->needs(time);
}

}  // namespace teamtune
