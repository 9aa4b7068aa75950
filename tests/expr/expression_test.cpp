#include "expr/expression.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "expr/template.hpp"

namespace trimtab::core {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Value integer(std::int64_t number) { return number; }

Expression parsed(const std::string& text) { return {text, {"p.toml", 7}, "the size of 'c'"}; }

Scope scope() { return Scope({{"n", 96}, {"zero", 0}, {"min", 4}, {"mode", "fast"}}); }

Value value_of(const std::string& text) { return parsed(text).evaluate(scope()); }

template <class Action>
std::string error_from(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string error_of(const std::string& text) {
  return error_from([&] { return parsed(text).evaluate_list(scope()); });
}

std::string repeat(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST(Expression, GivesPythonsValuesAndTypes) {
  const std::vector<std::pair<std::string, Value>> cases = {
      {"n / 32", 3.0},
      {"-7 // 2", -4},
      {"-7 % 2", 1},
      {"1 // 0.1", 9.0},
      {"-2 ** 2", -4},
      {"2 ** 3 ** 2", 512},
      {"2 ** -1", 0.5},
      {"math.pow(2, 3)", 8.0},
      {"(2 ** 53 + 1) == 2.0 ** 53", false},
      {"0xFF + 0b11 + 0o7 + 1_000 + 0x_1", 1266},
      {".5e1 + 1. + 1e-1", 6.1},
      {"true + True", 2},
      {"True & False", false},
      {"1 < n <= 96 != 4", true},
      {"zero or mode", "fast"},
      {"zero and 1 / zero", 0},
      {"not n in [1, 2]", true},
      {"n not in {96}", false},
      {"10 ** 17 in range(0, 10 ** 18, 5)", true},
      {"'a' if zero else 'b' if n else 'c'", "b"},
      {"min(min, n)", 4},
      {"round(2.5) + round(3.5) + round(25, -1)", 26},
      {"round(2.675, 2)", 2.67},
      {"'größe'[2] + str(len('größe')) + str(True) + '\\t\\d'", "ö5True\t\\d"},
      {"int(' -1_2 ') + int(-2.9)", -14},
      {"any(n % x == 0 for x in [2, 0])", true},
      {"sum(a * b for a, b in zip([1, 2], [3, 4, 5]))", 11},
      {"[n for n in range(n)][-1] + n", 191},
      {"1 +  # a comment\n 2", 3},
      {"floor(math.pi)", 3},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(value_of(text), expected) << text;
}

TEST(Expression, GivesListsOfValues) {
  EXPECT_THAT(parsed("[1, 2.0] + [2 ** i for i in range(5) if i > 3]").evaluate_list({}),
              ElementsAre(integer(1), Value(2.0), integer(16)));
  EXPECT_THAT(parsed("range(4, 0, -2)").evaluate_list({}), ElementsAre(integer(4), integer(2)));
  EXPECT_THAT(parsed("1, 2").evaluate_list({}), ElementsAre(integer(1), integer(2)));
  EXPECT_THAT(parsed("'one'").evaluate_list({}), ElementsAre(Value("one")));
  EXPECT_THAT(error_of("[[1]]"), HasSubstr("expected a single value, but got a list"));
}

TEST(Expression, TakesAWholeFloatAsAnInteger) {
  EXPECT_EQ(parsed("n / 16").evaluate_integer(scope()), 6);
  EXPECT_EQ(parsed("n").evaluate_number(scope()), 96);
  EXPECT_EQ(error_from([] { return parsed("n / 64").evaluate_integer(scope()); }),
            "p.toml:7: error: the size of 'c': expected a whole number, but got 1.5, in \"n / 64\" "
            "with n=96\n  fix: divide with //, or round with ceil() or floor()");
}

TEST(Expression, ListsItsFreeNamesInOrder) {
  EXPECT_THAT(parsed("[a * i for i in range(b) if i > a] + [max(c, math.pi), i]").names(),
              ElementsAre("a", "b", "c", "i"));
}

TEST(Expression, SuggestsTheNearestName) {
  const std::vector<std::string> known = {"tile_x", "unroll"};
  EXPECT_EQ(error_from([&] { parsed("2 * tilex").require_names(known); }),
            "p.toml:7: error: the size of 'c': unknown name 'tilex', in \"2 * tilex\"\n"
            "  fix: did you mean 'tile_x'?");
  EXPECT_THAT(error_of("flor(2)"), HasSubstr("did you mean 'floor'?"));
}

TEST(Expression, GivesPlaceCauseAndFixForASyntaxError) {
  EXPECT_EQ(error_of("n > 1 && n < 9"),
            "p.toml:7: error: the size of 'c': '&&' is not part of the language, at column 7, in "
            "\"n > 1 && n < 9\"\n  fix: write 'and'");
}

TEST(Expression, ExplainsEachMistake) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a || b", "write 'or'"},
      {"!a", "write 'not'"},
      {"a = 1", "write '=='"},
      {"a ? b : c", "b if a else c"},
      {"mode == “fast”", "straight quotes"},
      {"1.0f", "no suffix"},
      {"010", "leading zero"},
      {"a is 1", "write '==' or '!='"},
      {"lambda x: x", "without 'lambda'"},
      {"mode.upper()", "no methods"},
      {"__import__('os')", "unknown function"},
      {" ", "empty"},
      {"(1", "expected ')'"},
      {"1 2", "expected an operator"},
      {"1 if n", "expected 'else'"},
      {"'abc", "never closed"},
      {"abs(1, 2)", "abs() takes 1 argument, but has 2"},
      {"n % zero", "division by zero, in \"n % zero\" with n=96 zero=0"},
      {"mode + 1", "'+' cannot combine text and an integer"},
      {"mode < 1", "have no order"},
      {"[1][1]", "index 1 is outside a list of 1 item"},
      {"range(n / 2)", "divide with //"},
      {"sqrt(-1)", "no finite value at -1"},
      {"pi", "write math.pi"},
  };
  for (const auto& [text, expected] : cases) EXPECT_THAT(error_of(text), HasSubstr(expected));
}

TEST(Expression, SaysWhenAnIntegerOverflows) {
  const std::string least = "(-9223372036854775807 - 1)";
  for (const std::string& text : std::vector<std::string>{
           "2 ** 63", "1 << 63", "9223372036854775808", "9223372036854775807 + 1", "int(1e19)",
           "3037000500 * 3037000500", "-" + least, "abs" + least, least + " // -1"}) {
    EXPECT_THAT(error_of(text), HasSubstr("integer overflow")) << text;
  }
  EXPECT_EQ(value_of("(-2) ** 63"), integer(INT64_MIN));
  EXPECT_EQ(value_of(least + " % -1"), integer(0));
}

TEST(Expression, RefusesTooManyStepsOrValues) {
  for (const char* text :
       {"[0] * 10 ** 9", "'a' * 10 ** 18", "list(range(10 ** 18))", "sum(range(10 ** 18))",
        "[1 for i in range(10 ** 9) if False]", "[[0] * 9999] * 9999 == [[0] * 9999] * 9999",
        "['a' * 10 ** 6] * 10 ** 6"}) {
    EXPECT_THAT(error_of(text), HasSubstr("'c': evaluation passes the limit of 10,000,000 steps"));
  }
  EXPECT_THAT(error_of("range(10 ** 18)"), HasSubstr("the limit of 1,000,000"));
  EXPECT_THAT(error_of("range(1000001)"), HasSubstr("the limit of 1,000,000"));
  EXPECT_EQ(parsed("[2 * i + 1 for i in range(10 ** 6)]").evaluate_list({}).size(), 1'000'000U);
}

TEST(Expression, NestsTwoHundredDeepAndNoMore) {
  EXPECT_EQ(value_of(repeat("(1 + ", 200) + "1" + repeat(")", 200)), integer(201));
  for (const std::string& text :
       {repeat("(", 201) + "1" + repeat(")", 201), repeat("[", 100'000), repeat("-", 100'000),
        repeat("not ", 100'000), repeat("1 ** ", 100'000), repeat("1 if 1 else ", 100'000),
        repeat("abs(", 100'000), "[1" + repeat(" for i in [1]", 1000) + "]"}) {
    EXPECT_THAT(error_of(text), HasSubstr("nesting passes the limit of 200"));
  }
}

TEST(Expression, TakesAMillionOperandsInARow) {
  EXPECT_EQ(value_of("0" + repeat("+1", 1'000'000)), integer(1'000'000));
  EXPECT_EQ(value_of("'a'" + repeat("[0]", 100'000)), Value("a"));
  EXPECT_EQ(parsed("[" + repeat("7,", 1'000'000) + "]").evaluate_list({}).size(), 1'000'000U);
}

TEST(IndexFunction, AgreesWithOneEvaluationAtATime) {
  for (const char* text :
       {"i", "2.5", "(i // n + i % n) * 0.5 - 1", "n / i if i else -1", "sin(i) + max(i, 3, n)",
        "0 < i % 7 <= 3 or i and -i", "[1, 5, 9][i % 3]", "sum(i * j for j in range(min))"}) {
    std::vector<double> results(700);
    IndexFunction(parsed(text), scope(), "i").evaluate(-300, results);
    Scope names = scope();
    for (std::int64_t i = 0; i < 700; ++i) {
      names.set("i", i - 300);
      ASSERT_EQ(results[i], parsed(text).evaluate_number(names)) << text << " at " << i - 300;
    }
  }
}

TEST(IndexFunction, IsExactOverSixtyFourBitsAndNamesTheBadIndex) {
  std::vector<std::int64_t> results(2);
  IndexFunction(parsed("2 ** 62 + n"), scope(), "n").evaluate(1, results);
  EXPECT_THAT(results, ElementsAre((1LL << 62) + 1, (1LL << 62) + 2));
  EXPECT_THAT(error_from([&] { IndexFunction(parsed("i / 2"), {}, "i").evaluate(4, results); }),
              HasSubstr("but got 2.5, in \"i / 2\" with i=5"));
  EXPECT_THAT(error_from([] { return IndexFunction(parsed("j"), {}, "i"); }),
              HasSubstr("unknown name 'j'"));
}

TEST(Template, ExpandsExpressionsAndDoubledBraces) {
  const Template text("-D{mode}={n // 2} {{{'}' if n in {96} else ''}}} {n > 1}", {}, "a flag");
  EXPECT_EQ(text.expand(scope()), "-Dfast=48 {}} true");
  EXPECT_THAT(text.names(), ElementsAre("mode", "n"));
}

TEST(Template, RefusesALoneBraceAndAnUnknownName) {
  const auto made = [](const char* text) { return Template(text, {"p.toml", 3}, "a flag"); };
  EXPECT_EQ(error_from([&] { return made("-O{level"); }),
            "p.toml:3: error: a flag: '{' has no partner, in \"-O{level\"\n"
            "  fix: write {{ and }} for the braces themselves");
  EXPECT_THAT(error_from([&] { return made("a}"); }), HasSubstr("'}' has no partner"));
  EXPECT_THAT(error_from([&] { return made("{print $1}"); }), HasSubstr("write {{ and }}"));
  EXPECT_THAT(error_from([&] { made("{x}").require_names({}); }), HasSubstr("unknown name 'x'"));
}

}  // namespace
}  // namespace trimtab::core
