#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <locale>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/event_tree.h"
#include "strata/report.h"
#include "test/listeners/report_text.h"

namespace strata::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

std::string ReportOf(std::string_view name, std::int64_t ns = kMs) {
  EventTree tree;
  Add(tree, 1, name, Leaf(ns));
  return FormatReport(tree, {.width = 80});
}

TEST(TextTest, ScalesTimesToThreeDigits) {
  const std::vector<std::pair<std::int64_t, std::string>> cases = {
      {0, "0 ns"},
      {999, "999 ns"},
      {1000, "1.00 µs"},
      {9996, "10.0 µs"},
      {999'600, "1.00 ms"},
      {1'200'000 * kMs, "20.0 min"},
      {kMs * 86'400'000 * 3, "72.0 h"},
      {kMs * 86'400'000 * 2000, "2,000 d"},
  };
  for (const auto& [ns, text] : cases) {
    EXPECT_THAT(LineWith(ReportOf("x1", ns), "x1"), HasSubstr(" 1 " + text));
  }
}

TEST(TextTest, AlignsWideAndCombiningCharactersLikeAsciiOfTheirWidth) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"畳み込み層", "##########"},
      {"🔥 hot", "######"},
      {"re\u0301sume\u0301", "######"},
      {"\u1112\u1161\u11AB", "##"},
  };
  for (const auto& [name, ascii] : cases) {
    std::string text = ReportOf(name);
    text.replace(text.find(name), name.size(), ascii);
    EXPECT_EQ(text, ReportOf(ascii));
  }
}

TEST(TextTest, SplitsEmojiSequencesWhoseWidthTerminalsDisagreeOn) {
  EXPECT_EQ(ReportOf("👩\U0001F3FD\u200D🚀❤\uFE0F"), ReportOf("👩🚀❤"));
}

TEST(TextTest, EscapesControlsOverridesAndInvalidBytes) {
  // NOLINTBEGIN(misc-misleading-bidirectional): the input under test.
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"\x1b[2J\n\x7f", R"(\x1b[2J\x0a\x7f)"},
      {std::string("a\0b", 3), R"(a\x00b)"},
      {"\xC2\x9B", R"(\u{9b})"},
      {"\xE2\x80\xAE", R"(\u{202e})"},
      {"\xC0\x9B", R"(\xc0\x9b)"},          // Overlong.
      {"\xED\xA0\x80", R"(\xed\xa0\x80)"},  // A surrogate.
      {"x\xE7\x95", R"(x\xe7\x95)"},        // Cut short.
  };
  // NOLINTEND(misc-misleading-bidirectional)
  for (const auto& [name, escaped] : cases) {
    EXPECT_EQ(ReportOf(name), ReportOf(escaped));
  }
}

TEST(TextTest, CutsTheMiddleOfALongNameAndKeepsItsQualifier) {
  const std::string name = "model." + std::string(300, 'x') + ".q_proj";
  EventTree tree;
  Add(tree, 1, name, Leaf(kMs)).label.phase = kBackward;

  EXPECT_THAT(
      LineWith(FormatReport(tree, {.width = 80}), "model."),
      AllOf(HasSubstr("x…x"), HasSubstr(".q_proj backward 1 1.00 ms 100%")));
}

TEST(TextTest, CutsBetweenWideCharactersWithoutPassingTheWidth) {
  std::string name;
  for (int i = 0; i < 100; ++i) name += "層";
  EventTree tree;
  Add(tree, 1, name, Leaf(kMs));

  for (std::size_t width = 80; width < 84; ++width) {
    std::string row = Lines(FormatReport(tree, {.width = width})).at(2);
    for (std::size_t at = 0; (at = row.find("層")) != std::string::npos;) {
      row.replace(at, std::string_view("層").size(), "##");
    }
    EXPECT_EQ(CodePoints(row), width);
  }
}

TEST(TextTest, KeepsHostileTextInEveryPlaceEscapedAndWithinTheWidth) {
  const std::string text = "\x1b]0;\a" + std::string(90, 'w') + " \r\x9b end";
  const OpVariant variant = {.params = {{text, text}}};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable.
  EventTree tree;
  ThreadTree& thread = tree.threads.emplace_back();
  thread.name = text;
  for (std::uint32_t depth = 1; depth < 30; ++depth) {
    const std::string_view part = std::string_view(text).substr(random() % 99);
    Node& node = Add(thread, depth, part, Calls(3, 9 * kMs, kMs));
    node.label.type = node.label.backend = text;
    node.locations = {{text, text, 1}};
    node.figures.metrics = {{part, text, 1, 1e300}};
    node.figures.variants = {{&variant, 1, kMs}};
  }
  tree.counters = {{text, text, 1, -1e-300}};
  tree.summary.clock = text;
  tree.diagnostics = {{.message = text}};

  for (std::size_t width = 40; width <= 140; width += 5) {
    const ReportOptions options = {
        .width = width, .per_thread = true, .detailed = true};
    for (const std::string& line : Lines(FormatReport(tree, options))) {
      ASSERT_LE(CodePoints(line), width) << line;
      ASSERT_EQ(line.find_first_of("\x1b\a\r"), std::string::npos) << line;
    }
  }
}

TEST(TextTest, IgnoresTheLocaleAndFlagsOfTheStream) {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  EventTree tree;
  Add(tree, 1, "op", Leaf(1234));
  std::ostringstream out;
  out.imbue(std::locale(out.getloc(), new Comma));

  out << std::scientific << std::hex << std::setw(5000) << tree;

  EXPECT_EQ(out.str(), FormatReport(tree));
  EXPECT_THAT(out.str(), AllOf(HasSubstr("1.23 µs"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace strata::test
