#include "cli/config_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {
namespace {

// The options that one file gives one command.
class ConfigReader {
 public:
  ConfigReader(const CLI::App& app, ConfigFile& facts)
      : app_(app), facts_(facts), file_(app.get_config_ptr()->as<std::string>()) {}

  std::vector<CLI::ConfigItem> read(std::istream& input, const std::string& command) {
    const toml::table document = parse_document(input);
    for (const auto& [key, node] : document) {
      const bool is_section = node.is_table() && (key == "sweep" || key == "tune" || key == "check");
      if (!is_section) add(key, node);
    }
    if (const toml::table* section = document[command].as_table()) {
      for (const auto& [key, node] : *section) add(key, node);
    }
    std::vector<CLI::ConfigItem> items;
    items.reserve(inputs_.size());
    for (const auto& [name, inputs] : inputs_) items.push_back({.parents = {}, .name = name, .inputs = inputs});
    facts_.name = file_;
    facts_.is_empty = items.empty();
    return items;
  }

 private:
  [[noreturn]] void refuse(const toml::source_region& where, std::string_view why) const {
    throw InputError(fmt::format("{}, line {}: {}", file_, where.begin.line, printable(why)));
  }

  toml::table parse_document(std::istream& input) const {
    constexpr std::size_t max_bytes = 1U << 20U;
    std::string text(max_bytes + 1, '\0');
    text.resize(input.read(text.data(), static_cast<std::streamsize>(text.size())).gcount());
    if (text.size() > max_bytes) throw InputError(file_ + " is over the limit of 1 MiB");
    if (text.find('\0') != std::string::npos) throw InputError(file_ + " is UTF-16 or binary; save it as UTF-8");
    try {
      return toml::parse(text);
    } catch (const toml::parse_error& error) {
      const bool ends_early = error.description().find("end-of-file") != std::string_view::npos;
      refuse(error.source(), fmt::format("{}; {}", error.description(),
                                         ends_early ? "a quote or a bracket is not closed" : "this is not valid TOML"));
    }
  }

  std::string text_of(const toml::node& node) const {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
    if (const auto* number = node.as_floating_point()) return Value(number->get()).text();
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    refuse(node.source(), "a value must be a string, a number, true or false, or a list of those");
  }

  std::vector<std::string> texts_of(const toml::node& node) const {
    if (!node.is_array()) return {text_of(node)};
    std::vector<std::string> texts;
    for (const toml::node& item : *node.as_array()) texts.push_back(text_of(item));
    return texts;
  }

  void add(const toml::key& key, const toml::node& node) {
    std::string name(key == "axis" ? "file-axis" : key.str());
    std::ranges::replace(name, '_', '-');
    if (name == "config" || name == "help" ||
        (app_.get_option_no_throw("--" + name) == nullptr && app_.get_option_no_throw(name) == nullptr))
      refuse(key.source(), fmt::format("{} has no setting '{}'", app_.get_name(), key.str()));
    if (key != "axis") {
      inputs_[name] = texts_of(node);
    } else if (const toml::table* axes = node.as_table()) {
      for (const auto& [axis, values] : *axes)
        inputs_[name].push_back(fmt::format("{}={}", axis.str(), fmt::join(texts_of(values), ",")));
    } else {
      std::ranges::move(texts_of(node), std::back_inserter(inputs_[name]));
    }
    if (name == "workloads") facts_.lists_no_workloads = inputs_[name].empty();
    if (inputs_[name].empty()) inputs_.erase(name);
  }

  const CLI::App& app_;
  ConfigFile& facts_;
  std::string file_;
  std::map<std::string, std::vector<std::string>> inputs_;
};

class TomlConfig final : public CLI::ConfigBase {
 public:
  TomlConfig(const CLI::App& app, std::string command, ConfigFile& facts)
      : app_(app), command_(std::move(command)), facts_(facts) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    return ConfigReader(app_, facts_).read(input, command_);
  }

 private:
  const CLI::App& app_;
  std::string command_;
  ConfigFile& facts_;
};

}  // namespace

void add_config_option(CLI::App& app, const std::string& command, ConfigFile& facts) {
  app.set_config("--config", "", "Read options from a TOML file")->type_name("FILE");
  app.config_formatter(std::make_shared<TomlConfig>(app, command, facts))
      ->allow_config_extras(CLI::config_extras_mode::error);
}

}  // namespace teamtune
