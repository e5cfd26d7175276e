#include "sparse/matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <teamtune/errors.hpp>

#include "recorded/unpacked_file.hpp"
#include "sparse/helpers.hpp"
#include "sparse/lines.hpp"
#include "sparse/market_header.hpp"
#include "sparse/triangles.hpp"
#include "sparse/triplets.hpp"

namespace teamtune::kernels {
namespace {

[[noreturn]] void refuse_surplus(const Lines& lines, const Header& header) {
  lines.refuse(fmt::format("there are more than the {} entries that the header promises", header.entries));
}

void require_all_entries(const Lines& lines, const Header& header, std::int64_t entries) {
  if (entries < header.entries)
    lines.refuse(fmt::format("the file is truncated after {} of its {} entries", entries, header.entries));
}

// Column by column, and where there is a mirror image only from the diagonal down. Zeros are left out.
Triplets read_array(Lines& lines, const Header& header) {
  const auto first_row = [&](int column) { return header.mirror == 0 ? 0 : column + (header.mirror < 0 ? 1 : 0); };
  Triplets triplets;
  std::int64_t entries = 0;
  Triplet entry{.row = first_row(0), .column = 0, .value = 0};
  while (lines.next_data()) {
    for (std::size_t word = 0; word < lines.words().size(); ++word, ++entries) {
      if (entries == header.entries) refuse_surplus(lines, header);
      entry.value = lines.real_number(word, "value");
      if (entry.value != 0) add_with_image(triplets, entry, header.mirror);
      if (++entry.row == header.rows) entry.row = first_row(++entry.column);
    }
  }
  require_all_entries(lines, header, entries);
  return triplets;
}

Triplet read_entry(const Lines& lines, const Header& header) {
  // Some programs write values into a file that they call a pattern.
  if (lines.words().size() != 3 && (header.has_values || lines.words().size() != 2)) {
    lines.refuse(
        fmt::format("expected a row{}{}", header.has_values ? ", a column and a value" : " and a column",
                    lines.words().size() > 3 ? ", and nothing after" : "; is the line or the file truncated?"));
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
    if (before.entries + part.entries == header.entries) refuse_surplus(lines, header);
    add_with_image(part.triplets, read_entry(lines, header), header.mirror);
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
  require_all_entries(Lines({}, name, done.lines), header, done.entries);
  return parts;
}

}  // namespace

Csr read_matrix_market(std::istream& in, const std::string& name, std::size_t block_bytes) {
  Blocks blocks(in, block_bytes);
  std::string block = blocks.next();
  if (block.starts_with("\xEF\xBB\xBF")) block.erase(0, 3);
  Lines lines(block, name, 0, [&] { return std::string_view(block = blocks.next()); });
  const Header header = read_header(lines);
  std::vector<Triplets> parts;
  if (header.is_dense) {
    parts.push_back(read_array(lines, header));
  } else {
    parts = read_entries(lines, blocks, name, header);
    if (header.mirror != 0) drop_second_triangle(parts, name);
  }
  return compress(parts, static_cast<int>(header.rows), static_cast<int>(header.cols));
}

Csr read_matrix_market(const std::string& file) {
  UnpackedBuffer bytes(file);
  std::istream in(&bytes);
  in.exceptions(std::ios::badbit);
  return read_matrix_market(in, file);
}

}  // namespace teamtune::kernels
