#include "sparse/matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <optional>
#include <teamtune/errors.hpp>
#include <teamtune/memory.hpp>
#include <teamtune/workload.hpp>

#include "sparse/helpers.hpp"
#include "sparse/lines.hpp"
#include "sparse/triplets.hpp"

namespace teamtune::kernels {
namespace {

struct Header {
  bool has_values = true;
  /// What an entry's mirror image is multiplied by; zero when it has none.
  double mirror = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;
};

Header read_banner(Lines& lines) {
  lines.next();
  std::vector<std::string> words(lines.words().begin(), lines.words().end());
  for (std::string& word : words)
    std::ranges::transform(word, word.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (words.size() != 5 || !words[0].ends_with("%matrixmarket") || words[1] != "matrix")
    lines.refuse("expected a banner such as '%%MatrixMarket matrix coordinate real general'");
  const std::string& format = words[2];
  const std::string& field = words[3];
  const std::string& symmetry = words[4];
  if (format != "coordinate") lines.refuse(fmt::format("the format is {:.40}; spmv reads coordinate files", format));
  if (field != "real" && field != "double" && field != "integer" && field != "pattern") {
    lines.refuse(fmt::format("the values are {:.40}; spmv reads real, integer and pattern files", field));
  }
  if (symmetry != "general" && symmetry != "symmetric" && symmetry != "skew-symmetric") {
    lines.refuse(fmt::format("the matrix is {:.40}; spmv reads general, symmetric and skew-symmetric ones", symmetry));
  }
  Header header{.has_values = field != "pattern"};
  if (symmetry != "general") header.mirror = symmetry == "symmetric" ? 1 : -1;
  return header;
}

void read_sizes(Lines& lines, Header& header) {
  if (!lines.next_data()) lines.refuse("the file is truncated before its line of sizes");
  if (lines.words().size() != 3) lines.refuse("expected three sizes: rows, columns and entries");
  header.rows = lines.whole_number(0, "row count");
  header.cols = lines.whole_number(1, "column count");
  header.entries = lines.whole_number(2, "entry count");
  if (header.rows < 1 || header.cols < 1 || header.entries < 0)
    lines.refuse("rows and columns must be at least 1, and entries at least 0");
  if (header.mirror != 0 && header.rows != header.cols)
    lines.refuse("a symmetric or skew-symmetric matrix must be square");

  const double nonzeros = static_cast<double>(header.entries) * (header.mirror != 0 ? 2 : 1);
  require_host_memory(
      lines.place() + ": the matrix that the header promises",
      spmv_bytes(static_cast<double>(header.rows), static_cast<double>(header.cols), nonzeros) + (4 * nonzeros));
  if (std::max(header.rows, header.cols) > max_int_size || nonzeros > max_nonzeros) {
    lines.refuse("the matrix is over the limit of 1Gi rows or columns, or 2G nonzeros");
  }
}

Triplet read_entry(const Lines& lines, const Header& header) {
  if (lines.words().size() != (header.has_values ? 3 : 2)) {
    lines.refuse(header.has_values ? "expected a row, a column and a value; is the line or the file truncated?"
                                   : "expected a row and a column");
  }
  const auto row = lines.whole_number(0, "row");
  const auto column = lines.whole_number(1, "column");
  const double value = header.has_values ? lines.real_number(2, "value") : 1;
  if (row < 1 || row > header.rows || column < 1 || column > header.cols) {
    lines.refuse(fmt::format("entry ({}, {}) is out of range for a {} x {} matrix, counted from 1", row, column,
                             header.rows, header.cols));
  }
  if (header.mirror < 0 && row == column && value != 0)
    lines.refuse("a skew-symmetric matrix has nothing on its diagonal");
  return {.row = static_cast<int>(row - 1), .column = static_cast<int>(column - 1), .value = value};
}

// What one block of the file holds.
struct Part {
  Triplets triplets;
  std::int64_t entries = 0;
  std::size_t lines = 0;
};

Part read_part(std::string_view block, const std::string& name, const Header& header, const Part& before) {
  Lines lines(block, name, before.lines);
  Part part;
  // Counting every line would take a sixth of the whole reading.
  const std::string_view sample = block.substr(0, block.size() / 64);
  part.triplets.reserve(72 * std::ranges::count(sample, '\n') * (header.mirror != 0 ? 2 : 1));
  for (; lines.next_data(); ++part.entries) {
    if (before.entries + part.entries == header.entries)
      lines.refuse(fmt::format("there are more than the {} entries that the header promises", header.entries));
    const Triplet entry = read_entry(lines, header);
    part.triplets.push_back(entry);
    if (header.mirror != 0 && entry.row != entry.column)
      part.triplets.push_back({.row = entry.column, .column = entry.row, .value = header.mirror * entry.value});
  }
  part.lines = lines.number() - before.lines;
  return part;
}

// Blocks are read side by side, before their line numbers are known. So one with a fault is read again in its turn.
std::vector<Triplets> read_entries(Lines& lines, Blocks& blocks, const std::string& name, const Header& header) {
  struct Reading {
    std::string block;
    std::future<std::optional<Part>> part;
  };
  const Helpers helpers;
  std::deque<Reading> readings;
  std::vector<Triplets> parts;
  Part done{.triplets = {}, .lines = lines.number()};
  const auto start = [&](std::string block) {
    Reading& reading = readings.emplace_back(Reading{.block = std::move(block), .part = {}});
    reading.part = helpers.start([&, text = std::string_view(reading.block)]() -> std::optional<Part> {
      try {
        return read_part(text, name, header, {});
      } catch (const InputError&) {
        return std::nullopt;
      }
    });
  };
  for (start(std::string(lines.rest())); !readings.empty(); readings.pop_front()) {
    while (readings.size() <= 2 * helpers.count()) {
      std::string block = blocks.next();
      if (block.empty()) break;
      start(std::move(block));
    }
    std::optional<Part> part = readings.front().part.get();
    if (!part || done.entries + part->entries > header.entries)
      part = read_part(readings.front().block, name, header, done);
    done.entries += part->entries;
    done.lines += part->lines;
    parts.push_back(std::move(part->triplets));
  }
  if (done.entries < header.entries) {
    Lines({}, name, done.lines)
        .refuse(fmt::format("the file is truncated after {} of its {} entries", done.entries, header.entries));
  }
  return parts;
}

}  // namespace

Csr read_matrix_market(std::istream& in, const std::string& name, std::size_t block_bytes) {
  Blocks blocks(in, block_bytes);
  std::string block = blocks.next();
  if (block.starts_with("\xEF\xBB\xBF")) block.erase(0, 3);
  Lines lines(block, name, 0, [&] { return std::string_view(block = blocks.next()); });
  Header header = read_banner(lines);
  read_sizes(lines, header);
  return compress(read_entries(lines, blocks, name, header), static_cast<int>(header.rows),
                  static_cast<int>(header.cols));
}

}  // namespace teamtune::kernels
