// Writes a Matrix Market file of about so many entries, column by column as published ones are:
// make_matrix KIND ENTRIES FILE

#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <ranges>
#include <set>
#include <stdexcept>
#include <string>

#include "common.hpp"

namespace teamtune::benchmarks {
namespace {

struct Structure {
  int order;
  /// Adds the rows of a column. Those outside the matrix are dropped.
  std::function<void(int, std::mt19937&, std::set<int>&)> rows_of;
};

// Five points on a square grid: very short rows.
Structure plane(double entries) {
  const auto side = static_cast<int>(std::sqrt(entries / 5));
  return {side * side, [=](int column, std::mt19937& /*random*/, std::set<int>& rows) {
            rows = {column - side, column - 1, column, column + 1, column + side};
          }};
}

// Three unknowns at each node of a mesh of cubes: rows of 81.
Structure solid(double entries) {
  const auto side = static_cast<int>(std::cbrt(entries / 243)) + 1;
  return {3 * side * side * side, [=](int column, std::mt19937& /*random*/, std::set<int>& rows) {
            for (int k = 0; k < 81; ++k)
              rows.insert(
                  (3 * ((column / 3) + (k / 3 % 3) - 1 + (side * ((k / 9 % 3) - 1)) + (side * side * ((k / 27) - 1)))) +
                  (k % 3));
          }};
}

// No locality at all.
Structure scattered(double entries) {
  const auto order = static_cast<int>(entries / 12);
  return {order, [=](int /*column*/, std::mt19937& random, std::set<int>& rows) {
            for (int k = 0; k < 12; ++k) rows.insert(static_cast<int>(random() % order));
          }};
}

// Short rows near the diagonal, and a few that reach every part of the matrix.
Structure circuit(double entries) {
  const auto order = static_cast<int>(entries / 6);
  return {order, [=](int column, std::mt19937& random, std::set<int>& rows) {
            rows = {column, static_cast<int>(random() % 16) * (order / 16)};
            for (auto k = random() % 9; k > 0; --k) rows.insert(column + static_cast<int>(random() % 2001) - 1000);
          }};
}

// A mesh whose nodes have some of the 124 nodes around them as neighbours: rows of about 15, no two alike.
Structure unstructured(double entries) {
  const auto side = static_cast<int>(std::cbrt(entries / 15));
  return {side * side * side, [=](int column, std::mt19937& random, std::set<int>& rows) {
            const auto step = [&] { return static_cast<int>(random() % 5) - 2; };
            rows = {column};
            for (int k = 0; k < 15; ++k) {
              int row = column;
              for (const int stride : {1, side, side * side}) row += stride * step();
              rows.insert(row);
            }
          }};
}

// Velocities and pressures on a square grid, one after the other: a saddle point, with blocks far from the diagonal.
Structure saddle(double entries) {
  const auto side = static_cast<int>(std::sqrt(entries / 34));
  const int nodes = side * side;
  return {3 * nodes, [=](int column, std::mt19937& /*random*/, std::set<int>& rows) {
            const int node = column % nodes;
            const bool is_pressure = column >= 2 * nodes;
            for (int k = 0; k < 9 && !is_pressure; ++k) rows.insert(column + (k % 3) - 1 + (side * ((k / 3) - 1)));
            for (const int corner : {0, 1, side, side + 1}) {
              if (is_pressure) rows.insert({node + corner, nodes + node + corner});
              if (!is_pressure) rows.insert((2 * nodes) + node - corner);
            }
          }};
}

// Pages that link to others of their site, and to a few that everyone knows.
Structure web(double entries) {
  const auto order = static_cast<int>(entries / 10);
  return {order, [=](int column, std::mt19937& random, std::set<int>& rows) {
            for (auto k = random() % 15; k > 0; --k)
              rows.insert((column / 4096 * 4096) + static_cast<int>(random() % 4096));
            for (int k = 0; k < 3; ++k) {
              const auto rank = static_cast<std::int64_t>(std::pow(order, static_cast<double>(random()) * 0x1p-32));
              rows.insert(static_cast<int>(rank * 7919 % order));
            }
          }};
}

// Few rows of some hundreds each, in runs, as basis functions in chemistry make them.
Structure orbitals(double entries) {
  const auto order = static_cast<int>(entries / 300);
  return {order, [=](int column, std::mt19937& random, std::set<int>& rows) {
            for (auto runs = 10 + (random() % 31); runs > 0; --runs) {
              const int first = column + static_cast<int>(random() % 8000) - 4000;
              for (int k = 0; k < 13; ++k) rows.insert(first + k);
            }
          }};
}

// Elements of high order, each with 35 unknowns and four neighbours: dense blocks, and rows of 175.
Structure elements(double entries) {
  const auto count = static_cast<int>(entries / (35 * 175)) + 1;
  const auto side = static_cast<int>(std::sqrt(count));
  return {35 * count, [=](int column, std::mt19937& /*random*/, std::set<int>& rows) {
            for (const int step : {-side, -1, 0, 1, side}) {
              for (int k = 0; k < 35; ++k) rows.insert((35 * ((column / 35) + step)) + k);
            }
          }};
}

// Particles sorted into cells of eight, each in reach of a third of those in the 27 cells around it.
Structure particles(double entries) {
  const auto side = static_cast<int>(std::cbrt(entries / (8 * 72))) + 1;
  return {8 * side * side * side, [=](int column, std::mt19937& random, std::set<int>& rows) {
            for (int k = 0; k < 27 * 8; ++k) {
              const int cell = (k / 8 % 3) - 1 + (side * ((k / 24 % 3) - 1)) + (side * side * ((k / 72) - 1));
              if (random() % 3 == 0) rows.insert((8 * ((column / 8) + cell)) + (k % 8));
            }
          }};
}

// A network of roads: two or three entries a row, most of them close by.
Structure roads(double entries) {
  const auto order = static_cast<int>(entries / 2.5);
  return {order, [](int column, std::mt19937& random, std::set<int>& rows) {
            const auto within = [&](int reach) {
              return column - reach + static_cast<int>(random() % ((2 * reach) + 1));
            };
            rows = {column + 1, within(20)};
            if (random() % 2 == 0) rows.insert(within(5000));
          }};
}

// A linear program, whose variables are each in 2 to 2000 constraints that follow one another in three places.
Structure constraints(double entries) {
  const auto order = static_cast<int>(entries / 290);
  return {order, [=](int /*column*/, std::mt19937& random, std::set<int>& rows) {
            const auto count = static_cast<int>(2 * std::pow(1000, static_cast<double>(random()) * 0x1p-32));
            const std::array firsts{random() % order, random() % order, random() % order};
            for (int k = 0; k < count; ++k) rows.insert(static_cast<int>(firsts.at(k % 3)) + (k / 3));
          }};
}

void for_each_entry(const Structure& structure, const std::function<void(int, int)>& visit) {
  std::mt19937 random(1);
  for (int column = 0; column < structure.order; ++column) {
    std::set<int> rows;
    structure.rows_of(column, random, rows);
    for (const int row : rows) {
      if (row >= 0 && row < structure.order) visit(row, column);
    }
  }
}

void write_matrix(const Structure& structure, const char* path) {
  std::size_t entries = 0;
  for_each_entry(structure, [&](int /*row*/, int /*column*/) { ++entries; });
  std::ofstream out(path);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  fmt::print(out, "%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", structure.order, entries);
  std::mt19937_64 random(2);
  std::uniform_real_distribution value(-1.0, 1.0);
  for_each_entry(structure,
                 [&](int row, int column) { fmt::print(out, "{} {} {}\n", row + 1, column + 1, value(random)); });
}

}  // namespace
}  // namespace teamtune::benchmarks

int main(int argc, char** argv) {
  using namespace teamtune::benchmarks;
  return report_errors([&] {
    const std::map<std::string, Structure (*)(double)> structures{{"plane", plane},
                                                                  {"solid", solid},
                                                                  {"scattered", scattered},
                                                                  {"circuit", circuit},
                                                                  {"unstructured", unstructured},
                                                                  {"saddle", saddle},
                                                                  {"web", web},
                                                                  {"orbitals", orbitals},
                                                                  {"elements", elements},
                                                                  {"particles", particles},
                                                                  {"roads", roads},
                                                                  {"constraints", constraints}};
    if (argc != 4 || !structures.contains(argv[1]) || std::stod(argv[2]) < 1e3 || std::stod(argv[2]) > 1e9)
      throw std::runtime_error(fmt::format("usage: make_matrix {} ENTRIES FILE, with 1e3 to 1e9 entries",
                                           fmt::join(structures | std::views::keys, "|")));
    write_matrix(structures.at(argv[1])(std::stod(argv[2])), argv[3]);
  });
}
