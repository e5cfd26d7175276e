#include "compare/renames.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <map>
#include <ranges>
#include <regex>
#include <set>

#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

using Kernels = std::array<std::vector<Observation*>, 2>;

std::string replaced(const std::string& label, const std::regex& part, const char* with = "") {
  // std::regex takes time and stack for each letter.
  constexpr std::size_t longest = 1000;
  return label.size() > longest ? label : std::regex_replace(label, part, with);
}

const std::string source_file = R"(\.(?:[ch](?:pp|xx|c|h|\+\+)?|cuh?|hip|[it]pp|inc|[CH]|[fF](?:90)?)(?![A-Za-z0-9]))";

std::string without_folders(const std::string& label) {
  static const std::regex folders(R"([^\s:(\[<"'@]*/(?=[^\s/]+)" + source_file +
                                  R"()|(^|[\s:(\[<"'@])\.{0,2}/[^\s]*/)");
  return label.find('/') == std::string::npos ? label : replaced(label, folders, "$1");
}

std::string without_place(const std::string& label) {
  static const std::regex place(
      '(' + source_file +
      R"()(?:[:_ ,@#-]+(?:line |L)?\d+(?::\d+)?|\(\d+\))|(\blambda) \d+|[ _]?([Ll]ine[ _:=]?|\bL)\d+| ?[:@#]\d+$)");
  return std::string(trim(replaced(without_folders(label), place, "$1$2")));
}

std::string without_numbers(const std::string& label) {
  static const std::regex number(R"(\d+)");
  return replaced(without_folders(label), number, "#");
}

// An address differs from launch to launch, so it is no part of a row's name.
void drop_addresses(LaunchResults& launch) {
  static const std::regex address("0x[0-9a-f]{6,}");
  for (Observation& observed : launch.observations) {
    if (observed.subject == Subject::kernel && observed.name.find("0x") != std::string::npos)
      observed.name = replaced(observed.name, address, "0x...");
  }
}

void add_up_equal_names(LaunchResults& launch) {
  std::map<std::string, std::size_t> positions;
  std::vector<Observation> sums;
  for (Observation& observed : launch.observations) {
    const auto [position, is_new] = positions.try_emplace(observed.name, sums.size());
    if (is_new) {
      sums.push_back(std::move(observed));
      continue;
    }
    Observation& sum = sums[position->second];
    sum.seconds += observed.seconds;
    sum.kernel_launches += observed.kernel_launches;
    sum.rough = sum.rough && observed.rough;
    sum.minor = sum.minor && observed.minor;
  }
  launch.observations = std::move(sums);
}

// Each side of a group is in the order of the numbers in its labels.
std::map<std::string, Kernels> grouped(const Kernels& kernels, std::string (*key_of)(const std::string&)) {
  std::map<std::string, Kernels> groups;
  for (std::size_t side = 0; side < kernels.size(); ++side) {
    std::vector<Observation*> sorted = kernels.at(side);
    std::ranges::sort(sorted, [](auto* a, auto* b) { return ::strverscmp(a->name.c_str(), b->name.c_str()) < 0; });
    for (Observation* kernel : sorted) groups[key_of(kernel->name)].at(side).push_back(kernel);
  }
  return groups;
}

void pair_in_order(const Kernels& group) {
  for (std::size_t i = 0; i < group[0].size(); ++i) {
    if (group[0][i]->name != group[1][i]->name)
      group[0][i]->own_name = std::exchange(group[0][i]->name, group[1][i]->name);
  }
}

bool have_same_labels(const Kernels& group) {
  return std::ranges::equal(group[0], group[1], {}, &Observation::name, &Observation::name);
}

// If not, a kernel has moved past another in its file, or in the program.
bool start_in_same_order(const Kernels& group) {
  std::map<const Observation*, const Observation*> partners;
  for (std::size_t i = 0; i < group[0].size(); ++i) partners[group[0][i]] = group[1][i];
  return std::ranges::is_sorted(partners | std::views::values);
}

// As flux is of flux_v2, and pack is not of unpack.
bool is_part_of(const std::string& part, const std::string& whole) {
  const auto is_letter = [&](std::size_t at) {
    return at < whole.size() && std::islower(static_cast<unsigned char>(whole[at])) != 0;
  };
  const std::size_t at = whole.find(part);
  return at != std::string::npos && !is_letter(at - 1) && !is_letter(at + part.size());
}

void join_under(const std::string& name, const Kernels& group) {
  for (const auto& side : group) {
    for (Observation* kernel : side) {
      kernel->name = name;
      kernel->own_name = counted(side.size(), "kernel");
    }
  }
}

Kernels without_partner(const Kernels& kernels) {
  Kernels left;
  for (std::size_t side = 0; side < kernels.size(); ++side) {
    std::set<std::string_view> others;
    for (const Observation* other : kernels.at(1 - side)) others.insert(other->name);
    std::ranges::copy_if(kernels.at(side), std::back_inserter(left.at(side)),
                         [&](const Observation* kernel) { return !others.contains(kernel->name); });
  }
  return left;
}

void pair_labels(const Kernels& all) {
  if (const Kernels left = without_partner(all); left[0].empty() && left[1].empty()) return;
  // A label that both sides have may be another kernel's now, since lines and the numbers of lambdas shift.
  for (const auto& [key, group] : grouped(all, without_place)) {
    if (group[0].size() == group[1].size() && (have_same_labels(group) || start_in_same_order(group))) {
      pair_in_order(group);
    } else if (!group[0].empty() && !group[1].empty()) {
      join_under(key.empty() ? group[1].front()->name : key, group);
    }
  }
  for (const auto& [key, group] : grouped(without_partner(all), without_numbers)) {
    if (group[0].size() == group[1].size()) pair_in_order(group);
  }
  const Kernels last = without_partner(all);
  if (last[0].size() != 1 || last[1].size() != 1) return;
  const std::string& before = last[0].front()->name;
  const std::string& after = last[1].front()->name;
  if (is_part_of(before, after) || is_part_of(after, before)) pair_in_order(last);
}

}  // namespace

void pair_renamed_kernels(std::array<LaunchResults, 2>& sides) {
  Kernels kernels;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    drop_addresses(sides.at(side));
    for (Observation& observed : sides.at(side).observations) {
      if (observed.subject == Subject::kernel) kernels.at(side).push_back(&observed);
    }
  }
  if (kernels[0].empty()) return;
  pair_labels(kernels);
  for (LaunchResults& launch : sides) add_up_equal_names(launch);
}

}  // namespace teamtune
