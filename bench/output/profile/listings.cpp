#include "output/profile/listings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "output/profile/memory_peaks.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune {

ProfileListing launches_listing(const Profile& profile) {
  std::vector<std::pair<std::string, LaunchWay>> all;
  for (const Spent& kernel : profile.gathered.kernels()) {
    const auto ways = profile.ways.of(kernel);
    for (const LaunchWay& way : ways) all.emplace_back(kernel.name, way);
  }
  const bool has_sites = std::ranges::any_of(all, [](const auto& each) { return !each.second.policy.empty(); });
  const bool has_gpu = std::ranges::any_of(all, [](const auto& each) { return each.second.gpu.block_threads > 0; });
  ProfileListing listing{.subject = "Kernel", .title = "How kernels are launched", .bars = ProfileListing::Bars::none};
  for (const auto& [name, way] : all) {
    ProfileRow& row = listing.rows.emplace_back(ProfileRow{.name = name});
    const auto add = [&](const char* column, const std::string& text) {
      row.cells.emplace_back(column, text.empty() ? "-" : text);
    };
    add("Launches", std::to_string(way.launches));
    if (has_sites) {
      add("Policy", way.policy);
      add("Size", way.size_text());
    }
    if (has_gpu) {
      const bool is_known = way.gpu.block_threads > 0;
      add("Block", is_known ? std::to_string(way.gpu.block_threads) : "");
      add("Registers", is_known ? std::to_string(way.gpu.registers) : "");
      add("Occupancy", is_known ? fmt::format("{:.0f}%", 100 * way.gpu.occupancy) : "");
    }
    if (has_sites) add("Source", way.source);
  }
  return listing;
}

std::vector<ProfileListing> memory_listings(const Profile& profile) {
  std::vector<ProfileListing> listings;
  for (const MemoryPeak& peak : memory_peaks(profile.gathered)) {
    ProfileListing listing{.subject = "View in " + peak.space,
                           .title = fmt::format("Views in {} at its peak", peak.space),
                           .bars = ProfileListing::Bars::bytes};
    for (const auto& [label, amount] : peak.views) {
      const auto bytes = static_cast<double>(amount.bytes);
      listing.rows.push_back(
          {.name = label.empty() ? "(no label)" : label,
           .cells = {{"Bytes", format_bytes(bytes)},
                     {"Of peak", fmt::format("{:.1f}%", 100 * bytes / static_cast<double>(peak.bytes))},
                     {"Views", std::to_string(amount.count)}},
           .bytes = bytes});
    }
    if (!listing.rows.empty()) listings.push_back(std::move(listing));
  }
  return listings;
}

}  // namespace teamtune
