#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>

#include "base/random.hpp"
#include "base/text.hpp"
#include "expr/bound_expression.hpp"
#include "expr/interval.hpp"
#include "support/scratch_folder.hpp"

namespace trimtab::core {
namespace {

// For each capital letter, what may replace it. The first `leaves` hold no capital letters.
struct Rule {
  std::size_t leaves;
  std::vector<std::string> forms;
};
using Grammar = std::map<char, Rule>;

// clang-format off
// N is a number, I a small integer, L a list, S text. Few parentheses, to test precedence.
const Grammar whole_language = {
    {'N', {16, {"a", "b", "c", "0", "1", "3", "7", "-0.0", "0.1", "2.5", "1e300", "(1 > 0)",
                "(1 < 0)", "9007199254740993", "9223372036854775807", "9007199254740992.0",
                "I", "(N)", "(N)", "N + N", "N - N", "N * N", "N / N", "N // N", "N % N", "-N", "+N",
                "~I", "(N) ** (I)", "abs(N) ** c", "(N << (I))", "N >> I", "I & I", "I | N", "I ^ I",
                "N < N", "N <= N > N", "N == N", "N != N", "N >= N", "N and N", "N or N", "(not N)",
                "(N if N else N)", "(N in L)", "(N not in range(I, I, I))", "(L < L)", "(L == L)",
                "(S <= S)", "(S in S)", "(L)[I]", "(N, N)[I]", "len(L)", "len(S)", "len({N, N, N})",
                "min(N, N)", "max(L)", "sum(range(I))", "prod([I, I])", "abs(N)", "ceil(N)",
                "math.floor(N)", "round(N)", "round(N, I)", "int(N)", "float(N)", "bool(L)",
                "float(str(N))", "int(str(N))", "pow(N, I)", "math.pow(N, I)", "sqrt(N)", "log(N)",
                "log(N, N)", "log2(N)", "exp(N)", "sin(N)", "cos(N)", "gcd(N, N)", "lcm(I, N)",
                "isqrt(N)", "any(N for a in L)", "all(N for b in L)", "all(L)"}}},
    {'I', {8, {"0", "1", "2", "3", "5", "(-1)", "(-2)", "(1 > 0)", "(I + I)", "(I - I)",
               "(I // I)", "(I % I)"}}},
    {'L', {3, {"[]", "[1, 2.5]", "[a, b, 0, 1]", "[N, N]", "L + L", "(L) * I", "list(range(I, I))",
               "list(range(I, I, I)[I::I])", "sorted(L)", "list(reversed(L))", "(L)[I:I]",
               "(L)[::I]", "(L)[I:I:I]", "[N for a in L]", "list(divmod(N, N))",
               "[N + i for a in L if (N) for i in range(I)]", "[N for a, b in enumerate(L, I)]",
               "[N for (a, c) in zip(L, L)]"}}},
    {'S', {3, {"''", "'ab'", "\"é€b\"", "S + S", "I * (S)", "str(N)", "(S)[I]", "(S)[I::I]",
               "max(S, S)"}}},
};

// What bounds can follow.
const Grammar arithmetic = {
    {'N', {8, {"a", "b", "c", "0", "2", "-3", "0.1", "4503599627370497", "(N + N)", "(N - N)",
               "N * N", "(N / N)", "(N // N)", "(N % N)", "(-N)", "(N) ** 2", "2 ** (N)", "(N < N)",
               "(N <= N < N)", "(N == N)", "(N != N)", "(N >= N)", "(N > N)", "(N and N)",
               "(N or N or N)", "(not N)", "(N if N else N)", "min(N, N)", "max([N, N])", "abs(N)",
               "sum([N, N])", "prod((N, N))"}}},
};
// clang-format on

std::string generated(const Grammar& grammar, char symbol, int depth, Random& random) {
  const auto rule = grammar.find(symbol);
  if (rule == grammar.end()) return {symbol};
  const auto& [leaves, forms] = rule->second;
  std::string text;
  for (const char part : forms[random.below(depth == 0 ? leaves : forms.size())]) {
    text += generated(grammar, part, depth - 1, random);
  }
  return text;
}

Scope names() { return Scope({{"a", 6}, {"b", -5}, {"c", 0.75}}); }

// In the form that python_oracle.py prints.
std::string answer(const std::string& text) {
  const std::array<std::string, 4> types = {"bool", "int", "float", "str"};
  try {
    std::string result;
    for (const Value& value : Expression(text, {}, "").evaluate_list(names())) {
      result += types[value.index()] + ":" + expr::python_text(expr::view_value(value)) + " ";
    }
    return result;
  } catch (const InputError&) {
    return "error";
  }
}

TEST(ExpressionProperty, AgreesWithPython) {
  if (std::system("command -v python3 > /dev/null") != 0) GTEST_SKIP() << "python3 is not here";
  const testing::ScratchFolder folder;
  const std::string questions = folder.path() / "questions";
  const std::string answers = folder.path() / "answers";
  Random random(1);
  std::vector<std::string> texts(8000);
  for (std::string& text : texts)
    text = generated(whole_language, "NNNLS"[random.below(5)], 3, random);
  std::ofstream(questions) << join(texts, "\n");
  const std::string command = format("PYTHONUTF8=1 python3 {} {} > {}",
                                     shell_word(TRIMTAB_SOURCE_DIR "/tests/expr/python_oracle.py"),
                                     shell_word(questions), shell_word(answers));
  ASSERT_EQ(std::system(command.c_str()), 0);

  std::ifstream lines(answers);
  std::size_t values = 0;
  for (const std::string& text : texts) {
    std::string expected;
    ASSERT_TRUE(std::getline(lines, expected));
    if (expected == "skip") continue;
    EXPECT_EQ(answer(text), expected) << text;
    if (expected != "error") ++values;
  }
  EXPECT_GT(values, texts.size() / 2);
}

TEST(ExpressionProperty, QuotientAndRemainderRebuildTheDividend) {
  const Expression law("a // b * b + a % b == a and 0 <= a % b / b <= 1 and abs(a % b) < abs(b)",
                       {}, "");
  Random random(2);
  const auto draw = [&] {
    return static_cast<std::int64_t>(random.next()) >> (2 + random.below(60));
  };
  for (int i = 0; i < 5000; ++i) {
    const NamedValues values = {{"a", draw()}, {"b", draw() | 1}};
    ASSERT_EQ(law.evaluate(Scope(values)), Value(true)) << to_text(values);
  }
}

TEST(ExpressionProperty, ComputingAheadChangesNoValueAndNoError) {
  Random random(3);
  const std::array arguments = {expr::make_integer(6)};
  expr::Evaluator evaluator;
  for (int i = 0; i < 4000; ++i) {
    const Expression expression(generated(whole_language, 'I', 0, random) + " and (" +
                                    generated(whole_language, 'N', 3, random) + ")",
                                {}, "");
    const BoundExpression bound(expression, names(), {{"a", 0}});
    std::string plain;
    std::string folded;
    try {
      plain = to_text(expression.evaluate(names()));
    } catch (const InputError& error) {
      plain = error.what();
    }
    try {
      folded = to_text(expr::single_value(evaluator.evaluate(bound.root(), arguments)));
    } catch (const expr::Fault& fault) {
      folded = bound.error(fault, arguments).what();
    }
    ASSERT_EQ(folded, plain) << expression.text();
  }
}

TEST(ExpressionProperty, BoundsHoldEveryValueAndPromiseNoFault) {
  Random random(4);
  expr::Evaluator evaluator;
  int bounded = 0;
  for (int i = 0; i < 6000; ++i) {
    const std::string text = generated(arithmetic, 'N', 3, random);
    const BoundExpression bound({text, {}, ""}, {}, {{"a", 0}, {"b", 1}, {"c", 2}});
    const auto a = static_cast<std::int64_t>(random.below(9)) - 4;
    const auto b = static_cast<std::int64_t>(random.below(9)) - 4;
    const auto range = [](std::int64_t low) {
      return expr::Interval{static_cast<double>(low), static_cast<double>(low + 2)};
    };
    const std::array<expr::Bounds, 3> ranges = {range(a), range(b), expr::Interval{0.1, 0.7}};
    const expr::Bounds bounds = expr::bounds_of(bound.root(), ranges);
    if (!bounds) continue;
    ++bounded;
    for (int j = 0; j < 27; ++j) {
      const std::array arguments = {expr::make_integer(a + j % 3),
                                    expr::make_integer(b + j / 3 % 3),
                                    expr::make_real(std::array{0.1, 0.3, 0.7}[j / 9])};
      double value = 0;
      ASSERT_NO_THROW(value = evaluator.evaluate(bound.root(), arguments).number()) << text;
      ASSERT_TRUE(bounds->low <= value && value <= bounds->high) << text << " gave " << value;
    }
  }
  EXPECT_GT(bounded, 3000);
}

TEST(ExpressionProperty, DamagedTextGivesAValueOrAnInputError) {
  Random random(5);
  std::size_t errors = 0;
  for (int i = 0; i < 4000; ++i) {
    std::string text = generated(whole_language, 'L', 3, random);
    text[random.below(text.size())] = static_cast<char>(random.below(256));
    text.erase(random.below(text.size()), random.below(3));
    ASSERT_NO_THROW(errors += answer(text) == "error" ? 1 : 0) << text;
  }
  EXPECT_GT(errors, 2000U);
}

}  // namespace
}  // namespace trimtab::core
