// Writes a Matrix Market file of about so many entries, column by column as published ones are:
// make_matrix plane|solid|scattered|circuit ENTRIES FILE

#include <fmt/ostream.h>

#include <cmath>
#include <fstream>
#include <map>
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
    const std::map<std::string, Structure (*)(double)> structures{
        {"plane", plane}, {"solid", solid}, {"scattered", scattered}, {"circuit", circuit}};
    if (argc != 4 || !structures.contains(argv[1]) || std::stod(argv[2]) < 1e3 || std::stod(argv[2]) > 1e9)
      throw std::runtime_error(
          "usage: make_matrix plane|solid|scattered|circuit ENTRIES FILE, with 1e3 to 1e9 entries");
    write_matrix(structures.at(argv[1])(std::stod(argv[2])), argv[3]);
  });
}
