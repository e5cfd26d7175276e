#include "sparse/matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <teamtune/errors.hpp>
#include <teamtune/memory.hpp>
#include <teamtune/workload.hpp>

namespace teamtune::kernels {
namespace {

// The lines of a file as words, with errors that say where.
class Lines {
 public:
  Lines(std::istream& in, const std::string& name) : in_(*in.rdbuf()), name_(name) {}

  /// Moves to the next line that is not blank. False at the end of the file.
  bool next() {
    words_.clear();
    while (words_.empty() && in_.sgetc() != EOF) read_line();
    return !words_.empty();
  }

  bool next_data() {
    while (next()) {
      if (!words_.front().starts_with('%')) return true;
    }
    return false;
  }

  const std::vector<std::string_view>& words() const { return words_; }
  std::string place() const { return fmt::format("{}, line {}", name_, std::max<std::size_t>(number_, 1)); }
  [[noreturn]] void refuse(std::string_view why) const { throw InputError(fmt::format("{}: {}", place(), why)); }

  template <class Number>
  Number number(std::size_t index, const char* what) const {
    std::string_view word = words_[index];
    if (word.starts_with('+')) word.remove_prefix(1);
    Number value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error == std::errc::result_out_of_range) refuse(fmt::format("{} {:.40} is out of range", what, word));
    if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(static_cast<double>(value))) {
      refuse(fmt::format("'{:.40}' is not a valid {}", word, what));
    }
    return value;
  }

 private:
  void read_line() {
    constexpr std::size_t max_length = 1U << 20U;
    ++number_;
    text_.clear();
    int letter = in_.sbumpc();
    for (; letter != EOF && letter != '\n' && letter != '\r'; letter = in_.sbumpc()) {
      if (letter == 0)
        refuse("this is not plain text; unpack it if it is compressed, or save it as UTF-8 if it is UTF-16");
      if (text_.size() == max_length) refuse("the line is over the limit of 1 MiB");
      // Fortran writes exponents with a D.
      const bool is_exponent = (letter == 'D' || letter == 'd') && !text_.empty() &&
                               (std::isdigit(static_cast<unsigned char>(text_.back())) != 0 || text_.back() == '.');
      text_ += is_exponent ? 'e' : static_cast<char>(std::tolower(letter));
    }
    if (letter == '\r' && in_.sgetc() == '\n') in_.sbumpc();
    if (number_ == 1 && text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);

    constexpr const char* blanks = " \t\x1a";
    for (std::size_t start = text_.find_first_not_of(blanks); start != std::string::npos;) {
      const std::size_t end = text_.find_first_of(blanks, start);
      const std::string_view word = std::string_view(text_).substr(start, end - start);
      if (!words_.empty() && word.starts_with('%')) break;
      words_.push_back(word);
      start = text_.find_first_not_of(blanks, end);
    }
  }

  std::streambuf& in_;
  const std::string& name_;
  std::string text_;
  std::vector<std::string_view> words_;
  std::size_t number_ = 0;
};

struct Header {
  bool has_values = true;
  /// What an entry's mirror image is multiplied by; zero when it has none.
  double mirror = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;
};

Header read_banner(Lines& lines) {
  if (!lines.next() || !lines.words()[0].ends_with("%matrixmarket") || lines.words().size() != 5 ||
      lines.words()[1] != "matrix") {
    lines.refuse("expected a banner such as '%%MatrixMarket matrix coordinate real general'");
  }
  const std::string_view format = lines.words()[2];
  const std::string_view field = lines.words()[3];
  const std::string_view symmetry = lines.words()[4];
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
  header.rows = lines.number<std::int64_t>(0, "row count");
  header.cols = lines.number<std::int64_t>(1, "column count");
  header.entries = lines.number<std::int64_t>(2, "entry count");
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

struct Triplet {
  int row;
  int column;
  double value;
};

Triplet read_entry(const Lines& lines, const Header& header) {
  if (lines.words().size() != (header.has_values ? 3 : 2)) {
    lines.refuse(header.has_values ? "expected a row, a column and a value; is the file truncated?"
                                   : "expected a row and a column");
  }
  const auto row = lines.number<std::int64_t>(0, "row");
  const auto column = lines.number<std::int64_t>(1, "column");
  const double value = header.has_values ? lines.number<double>(2, "value") : 1;
  if (row < 1 || row > header.rows || column < 1 || column > header.cols) {
    lines.refuse(fmt::format("entry ({}, {}) is out of range for a {} x {} matrix, counted from 1", row, column,
                             header.rows, header.cols));
  }
  if (header.mirror < 0 && row == column && value != 0)
    lines.refuse("a skew-symmetric matrix has nothing on its diagonal");
  return {.row = static_cast<int>(row - 1), .column = static_cast<int>(column - 1), .value = value};
}

Csr compress(std::vector<Triplet> triplets, const Header& header) {
  std::ranges::sort(triplets, {}, [](const Triplet& entry) { return std::pair(entry.row, entry.column); });
  Csr csr{.cols = static_cast<int>(header.cols), .offsets = std::vector<int>(header.rows + 1)};
  csr.columns.reserve(triplets.size());
  csr.values.reserve(triplets.size());
  for (const Triplet& entry : triplets) {
    ++csr.offsets[entry.row + 1];
    csr.columns.push_back(entry.column);
    csr.values.push_back(entry.value);
  }
  std::partial_sum(csr.offsets.begin(), csr.offsets.end(), csr.offsets.begin());
  return csr;
}

}  // namespace

Csr read_matrix_market(std::istream& in, const std::string& name) {
  Lines lines(in, name);
  Header header = read_banner(lines);
  read_sizes(lines, header);

  std::vector<Triplet> triplets;
  triplets.reserve(header.entries * (header.mirror != 0 ? 2 : 1));
  for (std::int64_t read = 0; read < header.entries; ++read) {
    if (!lines.next_data())
      lines.refuse(fmt::format("the file is truncated after {} of its {} entries", read, header.entries));
    const Triplet entry = read_entry(lines, header);
    triplets.push_back(entry);
    if (header.mirror != 0 && entry.row != entry.column)
      triplets.push_back({.row = entry.column, .column = entry.row, .value = header.mirror * entry.value});
  }
  if (lines.next_data())
    lines.refuse(fmt::format("there are more than the {} entries that the header promises", header.entries));
  return compress(std::move(triplets), header);
}

}  // namespace teamtune::kernels
