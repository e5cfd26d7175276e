#include "cli/config_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <teamtune/errors.hpp>
#include <teamtune/settings.hpp>
#include <vector>

#include "support/escape.hpp"

namespace teamtune {
namespace {

// Reads the options that one file gives one command.
class TomlConfig final : public CLI::ConfigBase {
 public:
  TomlConfig(const CLI::App& app, std::string command, ConfigFile& facts)
      : app_(app), command_(std::move(command)), facts_(facts) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    facts_.name = app_.get_config_ptr()->as<std::string>();
    const toml::table document = parse_document(input);
    Inputs inputs;
    for (const auto& [key, node] : document) {
      const bool is_section = node.is_table() && (key == "sweep" || key == "tune" || key == "check");
      if (!is_section) add(key, node, inputs);
    }
    if (const toml::table* section = document[command_].as_table()) {
      for (const auto& [key, node] : *section) add(key, node, inputs);
    }
    std::vector<CLI::ConfigItem> items;
    items.reserve(inputs.size());
    for (const auto& [name, texts] : inputs) items.push_back({.parents = {}, .name = name, .inputs = texts});
    facts_.is_empty = items.empty();
    return items;
  }

 private:
  using Inputs = std::map<std::string, std::vector<std::string>>;

  [[noreturn]] void refuse(const toml::source_region& where, std::string_view why) const {
    throw InputError(fmt::format("{}, line {}: {}", facts_.name, where.begin.line, printable(why)));
  }

  toml::table parse_document(std::istream& input) const {
    constexpr std::size_t max_bytes = 1U << 20U;
    std::string text(max_bytes + 1, '\0');
    text.resize(input.read(text.data(), static_cast<std::streamsize>(text.size())).gcount());
    if (text.size() > max_bytes) throw InputError(facts_.name + " is over the limit of 1 MiB");
    if (text.find('\0') != std::string::npos) throw InputError(facts_.name + " is UTF-16 or binary; save it as UTF-8");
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

  void add(const toml::key& key, const toml::node& node, Inputs& inputs) const {
    std::string name(key == "axis" ? "file-axis" : key.str());
    std::ranges::replace(name, '_', '-');
    if (name == "config" || name == "help" ||
        (app_.get_option_no_throw("--" + name) == nullptr && app_.get_option_no_throw(name) == nullptr))
      refuse(key.source(), fmt::format("{} has no setting '{}'", app_.get_name(), key.str()));
    if (key != "axis") {
      inputs[name] = texts_of(node);
    } else if (const toml::table* axes = node.as_table()) {
      for (const auto& [axis, values] : *axes)
        inputs[name].push_back(fmt::format("{}={}", axis.str(), fmt::join(texts_of(values), ",")));
    } else {
      std::ranges::move(texts_of(node), std::back_inserter(inputs[name]));
    }
    if (name == "workloads") facts_.lists_no_workloads = inputs[name].empty();
    if (inputs[name].empty()) inputs.erase(name);
  }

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
