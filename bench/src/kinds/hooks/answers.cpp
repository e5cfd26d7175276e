#include "kinds/hooks/answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <sstream>
#include <teamtune/detail/json.hpp>

#include "platform/back_ends.hpp"

namespace teamtune::hooks {
namespace {

constexpr const char* team_axis = "team_size_fraction";
constexpr const char* vector_axis = "vector_length_fraction";

// Each side of a tile is a power of two under what the earlier sides leave of 2^10 threads. A kernel with many
// registers has a lower limit, and so gets a smaller tile than its config names.
constexpr int tile_bits = 10;
// A GPU block is at most 2^6 deep, and Kokkos would leave the rest of a deeper tile undone.
constexpr int depth_bits = 6;

std::string tile_axis(int side) { return fmt::format("tile_{}", side); }

double middle_of(int index, int length) { return std::round(1000 * (index + 0.5) / length) / 1000; }

std::vector<Value> places(int length) {
  std::vector<Value> values;
  values.reserve(length);
  for (int index = length - 1; index >= 0; --index) values.emplace_back(middle_of(index, length));
  return values;
}

Settings tile_of(const std::vector<int>& bits) {
  Settings config;
  for (int side = 0; side < std::ssize(bits); ++side) config.set(tile_axis(side), 1U << unsigned(bits[side]));
  return config;
}

Settings long_tile(int rank, bool is_first_side) {
  std::vector<int> bits(rank, rank > 4 ? 0 : 1);
  (is_first_side ? bits.front() : bits.back()) = 5;
  return tile_of(bits);
}

void add_tiles(int rank, std::vector<int>& bits, int bits_left, Space& space) {
  if (std::ssize(bits) == rank) {
    const int depth = rank == 2 ? 0 : bits.back() + (rank == 6 ? bits[4] : 0);
    if (depth <= depth_bits) space.push_back({.config = tile_of(bits)});
    return;
  }
  for (int side_bits = 0; side_bits < bits_left; ++side_bits) {
    bits.push_back(side_bits);
    add_tiles(rank, bits, bits_left - side_bits, space);
    bits.pop_back();
  }
}

// Team sizes run from the largest down to 1, halving, and vector lengths from 1 up. Where the caller has fixed one of
// the two, its list has one entry.
void add_teams(bool on_host, int threads, Space& space) {
  const int sizes =
      on_host ? static_cast<int>(std::bit_width(static_cast<unsigned>(std::max(1, threads)))) : tile_bits + 1;
  for (const Value& team : places(sizes)) {
    for (const Value& vector : places(on_host ? 1 : 6))
      space.push_back({.config = {{team_axis, team}, {vector_axis, vector}}});
  }
}

}  // namespace

// When Kokkos changes a tile, it multiplies the old number of tiles by the new. Whatever goes by that number then runs
// each cell many times, which is every MDRange launch but a parallel_for on CUDA or HIP.
bool can_answer(const Kernel& kernel, bool is_for) {
  return kernel.rank == 0 || (is_for && (kernel.back_end == "Cuda" || kernel.back_end == "HIP"));
}

Settings own_config(const Kernel& kernel) {
  if (kernel.rank == 0) return {{team_axis, "auto"}, {vector_axis, "auto"}};
  Settings config;
  for (int side = 0; side < kernel.rank; ++side) config.set(tile_axis(side), "auto");
  return config;
}

Space space_of(const Kernel& kernel, int threads) {
  Space space{{.config = own_config(kernel)}};
  std::vector<int> bits;
  if (kernel.rank > 0) add_tiles(kernel.rank, bits, tile_bits, space);
  if (kernel.rank == 0) add_teams(runs_on_host(kernel.back_end), threads, space);
  return space;
}

// A tile that suits each layout.
std::vector<Settings> starts_of(const Kernel& kernel) {
  if (kernel.rank == 0) return {own_config(kernel)};
  return {own_config(kernel), long_tile(kernel.rank, true), long_tile(kernel.rank, false)};
}

detail::Roles roles_of(const Kernel& kernel) {
  detail::Roles roles{.kind = "hooks", .grid_title = "Answers to Kokkos's tuning hooks"};
  for (const auto& [axis, value] : own_config(kernel)) {
    if (roles.grid.size() < 3) roles.grid.push_back({.axis = axis, .title = axis});
    if (kernel.rank > 0) roles.block_axes.set(axis, 4);
  }
  if (kernel.rank > 0) roles.fewest_threads = 64;
  return roles;
}

Fractions fractions_of(const Kernel& kernel, const Settings& config) {
  if (config == own_config(kernel)) return {};
  if (kernel.rank == 0) return {config.at(vector_axis).number(), config.at(team_axis).number()};
  Fractions fractions;
  for (int side = 0, bits_left = tile_bits; side < kernel.rank; ++side) {
    const int bits = std::ilogb(config.at(tile_axis(side)).number());
    fractions.push_back(middle_of(bits, bits_left));
    bits_left -= bits;
  }
  return fractions;
}

std::string to_text(const Fractions& fractions) { return fmt::to_string(fmt::join(fractions, " ")); }

Fractions parse_fractions(const std::string& text, std::size_t count) {
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  const Fractions fractions(std::istream_iterator<double>(in), {});
  if (!in.eof() || fractions.size() != count ||
      std::ranges::any_of(fractions, [](double fraction) { return fraction < 0 || fraction >= 1; }))
    throw InputError(fmt::format("the answer '{}' is not {} fractions from 0 to under 1", text, count));
  return fractions;
}

std::string pack(const std::vector<Answer>& answers) {
  Json json = Json::array();
  for (const Answer& answer : answers) json.push_back(Json::array({answer.key, answer.gpu, answer.fractions}));
  return dump(json);
}

std::vector<Answer> unpack_answers(std::string_view text) {
  std::vector<Answer> answers;
  for (const Json& answer : parse_json(text))
    answers.push_back({.key = answer.at(0), .gpu = answer.at(1), .fractions = answer.at(2)});
  return answers;
}

std::string pack(const SearchPlan& plan) {
  Json problems = Json::array();
  for (const auto& [key, id] : plan.problems)
    problems.push_back(Json::array({key, id.machine, id.workload, encode(id.problem)}));
  return dump(Json::array({plan.journal, plan.request, plan.seed, plan.threads, problems}));
}

SearchPlan unpack_search_plan(std::string_view text) {
  const Json json = parse_json(text);
  SearchPlan plan{
      .journal = json.at(0), .request = json.at(1), .seed = json.at(2), .threads = json.at(3), .problems = {}};
  for (const Json& item : json.at(4)) {
    plan.problems.emplace_back(
        item.at(0), ProblemId{.machine = item.at(1), .workload = item.at(2), .problem = decode_settings(item.at(3))});
  }
  return plan;
}

}  // namespace teamtune::hooks
