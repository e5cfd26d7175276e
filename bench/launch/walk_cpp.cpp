#include "launch/walk_cpp.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "launch/bounds_axis.hpp"
#include "launch/pasting.hpp"
#include "launch/walk.hpp"

namespace teamtune {
namespace {

// The loops of one walk. The index along a row is `at`, counted from the lower bound, and rows are numbered by `row`.
class Loops {
 public:
  Loops(const Measurement& finalist, int rank)
      : config_(finalist.config), facts_(finalist.facts), is_range_(rank == 0), rank_(std::max(1, rank)) {
    const bool is_left = facts_.number_or(row_index_fact, 0) == 0;
    for (int i = 0; i < rank_; ++i) order_.push_back(is_left ? i : rank_ - 1 - i);
  }

  bool is_for_gpu() const { return facts_.find(std::string("resolved_") + items_axis) != nullptr; }

  std::string bounds() const {
    if (is_range_) return "const std::int64_t lower0 = policy.begin(), n0 = policy.end() - policy.begin();\n";
    std::string text;
    for (int i = 0; i < rank_; ++i)
      text +=
          fmt::format("const std::int64_t lower{0} = policy.m_lower[{0}], n{0} = policy.m_upper[{0}] - lower{0};\n", i);
    return text;
  }

  std::string on_cpu() const {
    const std::string simd = config_.at(form_axis) == "simd" ? "#pragma omp simd\n" : "";
    const std::string traits =
        config_.text_or(schedule_axis, "") == "dynamic" ? "Kokkos::Schedule<Kokkos::Dynamic>" : "";
    const Value* items = config_.find(items_axis);
    const std::string chunk = items != nullptr && items->is_number() ? items->text() : "";
    if (config_.at(form_axis) == "rows") {
      return launch(fmt::format("Kokkos::RangePolicy<{}>(0, {}{})", traits, product(1),
                                chunk.empty() ? "" : ", Kokkos::ChunkSize(" + chunk + ')'),
                    "std::int64_t row", fmt::format("  for (int at = 0; at < n{}; ++at) {}\n", order_[0], call("row")));
    }
    const std::string start =
        fmt::format("const std::int64_t cells = {}, length = {};\n", product(0),
                    chunk.empty() ? "cells / Kokkos::DefaultExecutionSpace().concurrency() + 1" : chunk);
    const std::string policy = fmt::format("Kokkos::RangePolicy<{}>(0, (cells + length - 1) / length)", traits);
    const std::string end = "  const std::int64_t end = std::min(cells, (part + 1) * length);\n";
    if (rank_ == 1) {
      return start +
             launch(policy, "std::int64_t part",
                    fmt::format("{}{}  for (int at = part * length; at < end; ++at) {}\n", end, simd, call("")));
    }
    return start + launch(policy, "std::int64_t part",
                          fmt::format("{0}  for (std::int64_t row = part * length / n{1}; row * n{1} < end; ++row) {{\n"
                                      "    const int first = std::max<std::int64_t>(0, part * length - row * n{1});\n"
                                      "    const int last = std::min(n{1}, end - row * n{1});\n"
                                      "{2}    for (int at = first; at < last; ++at) {3}\n  }}\n",
                                      end, order_[0], simd, call("row")));
  }

  std::string on_gpu() const {
    std::string traits = bounds_trait(config_.text_or("launch_bounds", "none"));
    traits += std::string(traits.empty() ? "" : ", ") + "Kokkos::IndexType<unsigned>";
    const auto policy = [&](const char* threads) {
      return hinted_policy(fmt::format("Kokkos::RangePolicy<{}>(0, {})", traits, threads));
    };
    const std::string body =
        rank_ == 1 ? "const unsigned at = cell;"
                   : fmt::format("const unsigned row = cell / unsigned(n{0}), at = cell % unsigned(n{0});", order_[0]);
    std::string text;
    if (const Value* block = config_.find(block_axis))
      text = fmt::format("// The winner had blocks of {} threads. Here Kokkos chooses, so time it.\n", block->text());
    text += fmt::format("const unsigned cells = {}", product(0));
    const double items = facts_.number_or(std::string("resolved_") + items_axis, 1);
    if (items == 1)
      return text + ";\n" + launch(policy("cells"), "unsigned cell", fmt::format("  {}\n  {}\n", body, call("row")));
    text += fmt::format(
        ", step = {}, group = step * {};\n",
        config_.at(form_axis) == "rows" ? fmt::format("n{}", order_[0]) : config_.text_or(block_axis, "128"), items);
    return text +
           launch(policy("(cells + group - 1) / group * step"), "unsigned thread",
                  fmt::format("  const unsigned first = thread / step * group + thread % step;\n"
                              "  for (unsigned cell = first; cell < first + group && cell < cells; cell += step) {{\n"
                              "    {}\n    {}\n  }}\n",
                              body, call("row")));
  }

 private:
  bool is_reduction() const { return facts_.find(detail::reduces_fact) != nullptr; }

  // Of the extents, from this place in the walk's order on.
  std::string product(int first) const {
    std::vector<std::string> extents;
    for (int i = first; i < rank_; ++i) extents.push_back(fmt::format("n{}", order_[i]));
    return fmt::to_string(fmt::join(extents, " * "));
  }

  std::string call(std::string rest) const {
    std::vector<std::string> arguments(rank_);
    arguments[order_[0]] = fmt::format("lower{} + at", order_[0]);
    for (int i = 1; i < rank_; ++i) {
      const int axis = order_[i];
      arguments[axis] = fmt::format("lower{} + {}{}", axis, rest, i + 1 < rank_ ? fmt::format(" % n{}", axis) : "");
      rest += fmt::format(" / n{}", axis);
    }
    if (const Value* tag = facts_.find("tag")) arguments.insert(arguments.begin(), tag->text() + "()");
    if (is_reduction()) arguments.emplace_back("value");
    return fmt::format("functor({});", fmt::join(arguments, ", "));
  }

  std::string launch(const std::string& policy, const char* index, const std::string& body) const {
    // A part of a walk's gain on a CPU is that all the functor's calls are inlined.
    const char* whole = is_for_gpu() ? "" : " __attribute__((flatten))";
    if (!is_reduction())
      return fmt::format("Kokkos::parallel_for(label, {}, KOKKOS_LAMBDA({}){} {{\n{}}});", policy, index, whole, body);
    return fmt::format(
        "// Pass on each value as the functor takes it, and give each result. An init, join or final of its own must "
        "move\n"
        "// into a reducer.\n"
        "Kokkos::parallel_reduce(label, {}, KOKKOS_LAMBDA({}, Value& value){} {{\n{}}}, result);",
        policy, index, whole, body);
  }

  const Settings& config_;
  const Settings& facts_;
  bool is_range_;
  int rank_;
  std::vector<int> order_;
};

}  // namespace

std::string form_statements(const Measurement& finalist, int rank) {
  WorkloadSpec own{.name = {}, .run = {}};
  declare_form_axes(own, rank);
  const std::string options = comment_on_rest(finalist.config, own.config_axes);
  if (finalist.config.at(form_axis) == "light") return "auto tuned_policy = " + hinted_policy("policy") + ';' + options;
  const Loops loops(finalist, rank);
  return loops.bounds() + (loops.is_for_gpu() ? loops.on_gpu() : loops.on_cpu()) + options;
}

}  // namespace teamtune
