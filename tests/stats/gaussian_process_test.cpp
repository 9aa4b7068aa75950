#include "stats/gaussian_process.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "stats/normal_scores.hpp"

namespace trimtab::core {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::IsNan;
using ::testing::Pointwise;

const Covariance covariance{
    .features = {{.squared = 1, .slope = 0.5F}}, .amplitude = 2, .offset = 1, .noise = 0.1F};
const std::vector<float> inputs = {0, 1, 2, 3, 4};

std::vector<float> copy(std::span<const float> values) { return {values.begin(), values.end()}; }

TEST(GaussianProcess, OneDatumGivesTheTextbookPosterior) {
  GaussianProcess process(covariance, 5, 1);
  process.add_candidates(inputs);
  process.add_datum(1);
  process.set_values(std::vector{2.0F});

  const float between = (2 / (1.5F * 1.5F)) + 1 + (0.5F * 2);  // of inputs 1 and 2
  EXPECT_NEAR(process.means()[2], between / 3.6F * 2, 1e-5);
  EXPECT_NEAR(process.variances()[2], 5 - (between * between / 3.6F), 1e-5);
}

TEST(GaussianProcess, CandidatesMayComeAfterTheDataAndValuesOutOfOrder) {
  GaussianProcess plain(covariance, 5, 3);
  plain.add_candidates(inputs);
  for (const std::size_t candidate : {0, 2}) plain.add_datum(candidate);
  plain.set_values(std::vector{1.0F, -2.0F});

  GaussianProcess late(covariance, 5, 3);
  late.add_candidates(std::span(inputs).first(3));
  for (const std::size_t candidate : {0, 1, 2}) late.add_datum(candidate);
  late.set_values(std::vector{1.0F, NAN, -2.0F});
  late.add_candidates(std::span(inputs).last(2));

  EXPECT_THAT(copy(late.means()), Pointwise(FloatNear(1e-4F), copy(plain.means())));
  plain.add_datum(1);
  EXPECT_THAT(copy(late.variances()), Pointwise(FloatNear(1e-4F), copy(plain.variances())));
}

TEST(NormalScores, FollowTheRanks) {
  EXPECT_THAT(normal_scores(std::vector<double>{INFINITY, NAN, -5, INFINITY, 7}),
              ElementsAre(FloatNear(0.6745F, 1e-4F), IsNan(), FloatNear(-1.1503F, 1e-4F),
                          FloatNear(0.6745F, 1e-4F), FloatNear(-0.3186F, 1e-4F)));
}

TEST(ExpectedExcess, MatchesTheNormalLossFunction) {
  EXPECT_NEAR(expected_excess(0, 2), 2 * 0.39894, 1e-4);
  EXPECT_NEAR(expected_excess(-1, 1), 0.08332, 1e-4);
  EXPECT_EQ(expected_excess(50, 1), 50);
}

}  // namespace
}  // namespace trimtab::core
