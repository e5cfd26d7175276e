#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iterator>
#include <sstream>
#include <string>
#include <teamtune/errors.hpp>
#include <vector>

namespace teamtune {

/// CLI11's TOML for one command. Keys stand at the top or under [COMMAND], and an [axis] table holds one axis a key.
/// The axes go to a hidden option, --file-axis, so that --axis can override them one by one.
class TomlConfig final : public CLI::ConfigBase {
 public:
  explicit TomlConfig(std::string command) : command_(std::move(command)) {
    // CLI11 would cut a quoted string at a '#', so comments are removed beforehand.
    comment('\0');
  }

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    std::istringstream plain(without_comments(read_text(input)));
    std::vector<CLI::ConfigItem> items;
    CLI::ConfigItem axes{.parents = {}, .name = "file-axis", .inputs = {}};
    for (CLI::ConfigItem& item : ConfigBase::from_config(plain)) {
      if (item.name == "++" || item.name == "--") continue;
      if (!item.parents.empty() &&
          (item.parents.front() == "sweep" || item.parents.front() == "tune" || item.parents.front() == "check")) {
        if (item.parents.front() != command_) continue;
        item.parents.erase(item.parents.begin());
      }
      if (item.parents == std::vector<std::string>{"axis"}) {
        axes.inputs.push_back(fmt::format("{}={}", item.name, fmt::join(item.inputs, ",")));
      } else if (item.fullname() == "axis") {
        std::ranges::move(item.inputs, std::back_inserter(axes.inputs));
      } else {
        std::ranges::replace(item.name, '_', '-');
        // The first value of an option holds, and a command's own section comes later and should win.
        items.insert(items.begin(), std::move(item));
      }
    }
    if (!axes.inputs.empty()) items.push_back(std::move(axes));
    return items;
  }

 private:
  static std::string read_text(std::istream& input) {
    constexpr std::size_t max_bytes = 1U << 20U;
    std::string text(max_bytes + 1, '\0');
    text.resize(input.read(text.data(), static_cast<std::streamsize>(text.size())).gcount());
    if (text.size() > max_bytes) throw InputError("the config file is over the limit of 1 MiB");
    if (text.find('\0') != std::string::npos) throw InputError("the config file is UTF-16 or binary; save it as UTF-8");
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
  }

  // Also drops the underscores in numbers such as 1_000, and a comma before a closing bracket, which TOML allows and
  // CLI11 reads as an empty value.
  static std::string without_comments(const std::string& text) {
    std::string plain;
    char quote = 0;
    int open_brackets = 0;
    bool in_comment = false;
    for (char letter : text) {
      if (letter == '\r' || letter == '\n') {
        if (quote != 0) break;
        in_comment = false;
        letter = open_brackets > 0 ? ' ' : '\n';
      }
      in_comment = in_comment || (quote == 0 && letter == '#');
      if (in_comment) continue;
      if (quote != 0) {
        if (letter == quote) quote = 0;
      } else if (letter == '"' || letter == '\'') {
        quote = letter;
      } else if (letter == '{') {
        throw InputError("the config file has an inline table; write it as a section, such as [axis]");
      } else if (letter == '_' && !plain.empty() && std::isdigit(static_cast<unsigned char>(plain.back())) != 0 &&
                 plain.find('=', plain.rfind('\n') + 1) != std::string::npos) {
        continue;
      } else if (letter == '[') {
        ++open_brackets;
      } else if (letter == ']') {
        --open_brackets;
        plain.erase(plain.find_last_not_of(" \t,") + 1);
      }
      plain += letter;
    }
    if (quote != 0 || open_brackets != 0)
      throw InputError("the config file has a quote or a bracket that is not closed");
    return plain;
  }

  std::string command_;
};

}  // namespace teamtune
