#include "support/json.hpp"

#include "support.hpp"
#include "support/json_cursor.hpp"

namespace teamtune::test {
namespace {

// Few keys, so that documents are often alike in part, and have a key twice.
std::string random_json(std::mt19937& random, int depth) {
  const std::array scalars{"null", "true", "-3", "18446744073709551615", "2.5e-7", R"("")", R"("a\u00e9\n")"};
  if (depth == 0 || random() % 4 == 0) return scalars.at(random() % scalars.size());
  const bool is_object = random() % 3 > 0;
  std::string items;
  for (auto count = random() % 4; count > 0; --count) {
    if (is_object) items += '"' + std::to_string(random() % 3) + "\":";
    items += random_json(random, depth - 1) + (count > 1 ? "," : "");
  }
  return is_object ? '{' + items + '}' : '[' + items + ']';
}

TEST(Json, NothingIsLeftOfTheDocumentThatWasOverwritten) {
  std::mt19937 random(3);
  Json document;
  for (int round = 0; round < 5000; ++round) {
    const std::string text = random_json(random, 3);
    ASSERT_EQ(parse_json_into(document, text).dump(), Json::parse(text).dump()) << text;
  }
}

TEST(Json, ReadsAndRefusesDamagedTextAsTheLibraryDoes) {
  const std::string pieces = "\"\\{}[],:-+.0159eEunt \t\r\n\x01\x7f\xc3\xa9\xed\xff";
  std::mt19937 random(4);
  int refused = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text = R"(["a \"long\" one, \\ \ud83d\ude00 é", -0, 1e-400, 18446744073709551616, false, )" +
                       random_json(random, 2) + ']';
    text.replace(random() % text.size(), random() % 2, random() % 2, pieces[random() % pieces.size()]);
    if (Json::accept(text)) {
      ASSERT_EQ(parse_json(text).dump(), Json::parse(text).dump()) << text;
      continue;
    }
    ++refused;
    ASSERT_THAT([&] { parse_json(text); }, refuses("not valid JSON")) << text;
    JsonCursor cursor(text);
    ASSERT_THROW((cursor.skip(), cursor.finish()), InputError) << text;
  }
  EXPECT_GT(refused, 5000);
  EXPECT_LT(refused, 15000);
}

TEST(Json, AZeroByteHidesNothing) {
  const std::string padded = std::string("[1]\n") + '\0' + '\0';
  EXPECT_EQ(parse_json(padded), Json::array({1}));
  EXPECT_FALSE(is_json(padded + "[2]"));
  EXPECT_THAT([&] { parse_json(padded + "[2]"); }, refuses("a zero byte"));
}

TEST(Json, RefusesWhatIsBrokenOrTooDeep) {
  EXPECT_TRUE(parse_json(std::string(64, '[') + std::string(64, ']')).is_array());
  EXPECT_THAT([] { parse_json(std::string(65, '[') + std::string(65, ']')); }, refuses("64 levels"));
  for (const char* text : {"", R"({"a":1)", R"({"a":1}})", "[1e999]"})
    EXPECT_THAT([&] { parse_json(text); }, refuses("not valid JSON")) << text;
}

}  // namespace
}  // namespace teamtune::test
