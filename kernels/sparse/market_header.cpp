#include "sparse/market_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <teamtune/memory.hpp>
#include <teamtune/workload.hpp>

#include "sparse/csr.hpp"

namespace teamtune::kernels {
namespace {

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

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
  if (!is_one_of(format, {"coordinate", "array"}))
    lines.refuse(fmt::format("the format is {:.40}; spmv reads coordinate and array files", format));
  if (!is_one_of(field, {"real", "double", "integer", "unsigned-integer", "pattern"}))
    lines.refuse(fmt::format("the values are {:.40}; spmv reads real, integer and pattern files", field));
  if (!is_one_of(symmetry, {"general", "symmetric", "skew-symmetric", "hermitian"})) {
    lines.refuse(fmt::format("the matrix is {:.40}; spmv reads general, symmetric, skew-symmetric and hermitian ones",
                             symmetry));
  }
  Header header{.is_dense = format == "array", .has_values = field != "pattern"};
  if (header.is_dense && !header.has_values) lines.refuse("an array has values, so it cannot be a pattern");
  // Without complex values, hermitian is symmetric.
  if (symmetry != "general") header.mirror = symmetry == "skew-symmetric" ? -1 : 1;
  return header;
}

void read_sizes(Lines& lines, Header& header) {
  if (!lines.next_data()) lines.refuse("the file is truncated before its line of sizes");
  if (lines.words().size() != (header.is_dense ? 2 : 3))
    lines.refuse(header.is_dense ? "expected the two sizes of an array: rows and columns"
                                 : "expected three sizes: rows, columns and entries");
  header.rows = lines.whole_number(0, "row count");
  header.cols = lines.whole_number(1, "column count");
  if (!header.is_dense) header.entries = lines.whole_number(2, "entry count");
  if (header.rows < 1 || header.cols < 1 || header.entries < 0)
    lines.refuse("rows and columns must be at least 1, and entries at least 0");
  if (header.mirror != 0 && header.rows != header.cols)
    lines.refuse("a symmetric or skew-symmetric matrix must be square");

  const double nonzeros = header.is_dense ? static_cast<double>(header.rows) * static_cast<double>(header.cols)
                                          : static_cast<double>(header.entries) * (header.mirror != 0 ? 2 : 1);
  require_host_memory(
      lines.place() + ": the matrix that the header promises",
      spmv_bytes(static_cast<double>(header.rows), static_cast<double>(header.cols), nonzeros) + (4 * nonzeros));
  if (std::max(header.rows, header.cols) > max_int_size || nonzeros > max_nonzeros) {
    lines.refuse("the matrix is over the limit of 1Gi rows or columns, or 2G nonzeros");
  }
  if (!header.is_dense) return;
  const std::int64_t triangle = header.rows * (header.rows + static_cast<int>(header.mirror)) / 2;
  header.entries = header.mirror != 0 ? triangle : header.rows * header.cols;
}

}  // namespace

Header read_header(Lines& lines) {
  Header header = read_banner(lines);
  read_sizes(lines, header);
  return header;
}

}  // namespace teamtune::kernels
