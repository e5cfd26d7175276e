#include "sparse/matrix_market.hpp"

#include <sstream>

#include "sparse/generators.hpp"
#include "sparse/lines.hpp"
#include "support.hpp"

namespace teamtune::test {
namespace {

using Dense = std::map<std::pair<int, int>, double>;

Dense read_dense(const std::string& text, std::size_t block_bytes = 4096) {
  std::istringstream in(text);
  const kernels::Csr csr = kernels::read_matrix_market(in, "a.mtx", block_bytes);
  Dense dense;
  for (int row = 0; row < csr.rows(); ++row) {
    EXPECT_TRUE(std::is_sorted(csr.columns.begin() + csr.offsets[row], csr.columns.begin() + csr.offsets[row + 1]));
    for (int entry = csr.offsets[row]; entry < csr.offsets[row + 1]; ++entry)
      dense[{row, csr.columns[entry]}] += csr.values[entry];
  }
  return dense;
}

TEST(MatrixMarket, WordsOfAnyLengthEndOnlyAtBlanksAndLineEnds) {
  const std::string name = "a.mtx";
  const std::string letters = "09!~\x01\x1f\x7f\x80\xa0\xff";
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::string> words(1 + (random() % 4));
    std::string text;
    for (std::string& word : words) {
      for (auto left = 1 + (random() % 20); left > 0; --left) word += letters[random() % letters.size()];
      text += std::array{" ", "\t", "  \t"}.at(random() % 3) + word;
    }
    text += std::array{"", "\n", "\r\nanother line", " % a comment"}.at(random() % 4);
    kernels::Lines lines(text, name, 0);
    ASSERT_TRUE(lines.next());
    ASSERT_TRUE(std::ranges::equal(lines.words(), words)) << text;
  }
}

TEST(MatrixMarket, RandomMatricesOfEachSymmetryReadBack) {
  std::mt19937 random(4);
  const std::vector<std::pair<std::string, int>> symmetries{{"general", 0}, {"symmetric", 1}, {"skew-symmetric", -1}};
  for (int round = 0; round < 90; ++round) {
    const auto& [symmetry, mirror] = symmetries[round % 3];
    std::ostringstream text;
    text << "%%MatrixMarket matrix coordinate integer " << symmetry << "\n9 9 12\n";
    Dense expected;
    for (int entry = 0; entry < 12; ++entry) {
      const auto row = static_cast<int>(1 + (random() % 8));
      const auto column = static_cast<int>(random() % (mirror < 0 ? row : row + 1));
      const auto value = static_cast<int>(random() % 99) - 50;
      text << row + 1 << ' ' << column + 1 << ' ' << value << '\n';
      expected[{row, column}] += value;
      if (mirror != 0 && row != column) expected[{column, row}] += mirror * value;
    }
    ASSERT_EQ(read_dense(text.str()), expected) << text.str();
  }
}

TEST(MatrixMarket, EveryWayToStoreAMatrixGivesTheSameOne) {
  constexpr int order = 5;
  std::mt19937 random(6);
  for (int round = 0; round < 60; ++round) {
    const int mirror = (round % 3) - 1;
    const std::string symmetry = std::array{"skew-symmetric", "general", "hermitian"}[round % 3];
    Dense expected;
    std::ostringstream array;
    std::vector<std::string> lines;
    const auto give = [&](int row, int column) {
      lines.push_back(testing::PrintToString(row + 1) + ' ' + testing::PrintToString(column + 1) + ' ' +
                      testing::PrintToString(expected[{row, column}]) + '\n');
    };
    for (int column = 0; column < order; ++column) {
      for (int row = mirror == 0 ? 0 : column + static_cast<int>(mirror < 0); row < order; ++row) {
        const auto value = static_cast<int>(random() % 4);
        array << value << '\n';
        if (value == 0) continue;
        expected[{row, column}] = value;
        const bool has_image = mirror != 0 && row != column;
        if (has_image) expected[{column, row}] = mirror * value;
        // The lower entry, the upper one, or both.
        const auto halves = has_image ? 1 + (random() % 3) : 1;
        if (halves != 2) give(row, column);
        if (halves != 1) give(column, row);
      }
    }
    std::ranges::shuffle(lines, random);
    std::string sparse =
        "%%MatrixMarket matrix coordinate real " + symmetry + "\n5 5 " + std::to_string(lines.size()) + '\n';
    for (const std::string& line : lines) sparse += line;

    ASSERT_EQ(read_dense(sparse, 16), expected) << sparse;
    ASSERT_EQ(read_dense("%%MatrixMarket matrix array real " + symmetry + "\n5 5\n" + array.str(), 16), expected);
  }
}

TEST(MatrixMarket, ReadsUnsignedAndTinyValuesAndTakesAPatternAtItsWord) {
  const auto value_in = [](const std::string& field, const std::string& value) {
    return read_dense("%%MatrixMarket matrix coordinate " + field + " general\n1 1 1\n1 1 " + value).at({0, 0});
  };

  EXPECT_EQ(value_in("unsigned-integer", "7"), 7);
  EXPECT_EQ(value_in("real", "2.0e-330"), 0);
  EXPECT_EQ(value_in("real", "-2.0D-330"), 0);
  EXPECT_EQ(value_in("real", "3e-320"), 3e-320);
  EXPECT_EQ(value_in("pattern", "2.5"), 1);
  EXPECT_THAT([&] { value_in("real", "1e-330x"); }, refuses("not a valid value"));
}

TEST(MatrixMarket, ADamagedFileIsReadOrRefusedWithItsLine) {
  const std::string whole =
      "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 3\n1 1 1.5\n3 1 -2e3\n3 2 4\n";
  std::mt19937 random(8);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string text = whole;
    text[random() % text.size()] = static_cast<char>(random());
    try {
      for (const auto& [place, value] : read_dense(text))
        ASSERT_TRUE(place.second >= 0 && place.second < 9 && std::isfinite(value));
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("a.mtx, line "));
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

TEST(MatrixMarket, WhereTheBlocksAreCutChangesNoEntryAndNoMessage) {
  const auto outcome = [](const std::string& text, std::size_t block_bytes) {
    try {
      return testing::PrintToString(read_dense(text, block_bytes));
    } catch (const InputError& error) {
      return std::string(error.what());
    }
  };
  std::mt19937 random(5);
  for (int round = 0; round < 300; ++round) {
    std::string text;
    for (const char* line : {"%%MatrixMarket matrix coordinate real general", "% note", "3 3 4", "1 3 1.5D0", "",
                             "1 1 -2 % why", "% note", "3 2 4", "2 2 1"})
      text += std::string(line) + std::array{"\n", "\r\n", "\r"}[round % 3];
    if (round > 2) text[45 + (random() % (text.size() - 45))] = "135x% \n"[random() % 7];
    const std::string whole = outcome(text, 4096);
    if (round <= 2) {
      ASSERT_EQ(whole, "{ ((0, 0), -2), ((0, 2), 1.5), ((1, 1), 1), ((2, 1), 4) }");
    }
    ASSERT_EQ(outcome(text, 2 + (random() % 30)), whole) << text;
  }
}

TEST(Generators, CountsAgreeAndColumnsRise) {
  for (const char* matrix : {"stencil27", "power_law"}) {
    const kernels::Csr csr = kernels::generate(matrix, 997);
    EXPECT_EQ(kernels::count_nonzeros(matrix, 997), csr.offsets.back());
    for (int row = 0; row < csr.rows(); ++row) {
      const auto end = csr.columns.begin() + csr.offsets[row + 1];
      ASSERT_EQ(std::adjacent_find(csr.columns.begin() + csr.offsets[row], end, std::greater_equal<>()), end);
      ASSERT_LT(*(end - 1), 997);
    }
  }
}

}  // namespace
}  // namespace teamtune::test
