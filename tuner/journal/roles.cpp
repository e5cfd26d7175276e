#include "journal/roles.hpp"

#include <algorithm>
#include <array>

#include "journal/journal.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

constexpr auto text_roles = std::to_array<std::pair<const char*, std::string Roles::*>>({
    {"kind", &Roles::kind},
    {"group_axis", &Roles::group_axis},
    {"subgroup_axis", &Roles::subgroup_axis},
    {"form_axis", &Roles::form_axis},
    {"spare_axis", &Roles::spare_axis},
    {"spare_fact", &Roles::spare_fact},
    {"spare_name", &Roles::spare_name},
    {"spare_caption", &Roles::spare_caption},
    {"size_axis", &Roles::size_axis},
    {"world_axis", &Roles::world_axis},
    {"repeats_axis", &Roles::repeats_axis},
    {"poll_axis", &Roles::poll_axis},
    {"grid_title", &Roles::grid_title},
    {"cpp_note", &Roles::cpp_note},
});

}  // namespace

bool Roles::slows_others(const Settings& config) const {
  return needs_proof && std::ranges::any_of(moves_items, [&](const Settings::Item& item) {
           return config.text_or(item.first, "") == item.second.text();
         });
}

std::string source_of(const ProblemRecord& record) {
  for (const Measurement& finalist : record.confirmation) {
    if (const Value* source = finalist.facts.find(source_fact)) return source->text();
  }
  return {};
}

Json encode(const Roles& roles) {
  Json json = Json::object();
  for (const auto& [name, member] : text_roles) {
    if (!(roles.*member).empty()) json[name] = roles.*member;
  }
  if (!roles.group_order.empty()) json["group_order"] = roles.group_order;
  if (!roles.moves_items.empty()) json["moves_items"] = encode(roles.moves_items);
  if (!roles.block_axes.empty())
    json.update({{"block_axes", encode(roles.block_axes)}, {"fewest_threads", encode(roles.fewest_threads)}});
  for (const GridSide& side : roles.grid)
    json["grid"].push_back({{"axis", side.axis}, {"title", side.title}, {"labels", encode(side.labels)}});
  if (roles.is_ceiling) json["is_ceiling"] = true;
  if (roles.needs_proof) json["needs_proof"] = true;
  return json;
}

Roles decode_roles(const Json& json) {
  Roles roles;
  for (const auto& [name, member] : text_roles) roles.*member = json.value(name, "");
  roles.group_order = json.value("group_order", roles.group_order);
  roles.moves_items = decode_settings(json.value("moves_items", Json::object()));
  roles.block_axes = decode_settings(json.value("block_axes", Json::object()));
  roles.fewest_threads = json.value("fewest_threads", 0.0);
  for (const Json& side : json.value("grid", Json::array()))
    roles.grid.push_back(
        {.axis = side.at("axis"), .title = side.at("title"), .labels = decode_settings(side.at("labels"))});
  roles.is_ceiling = json.value("is_ceiling", false);
  roles.needs_proof = json.value("needs_proof", false);
  return roles;
}

}  // namespace teamtune
