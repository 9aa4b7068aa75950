// What needs several nodes, and so cannot be tested through the program on one.

#include "cluster/rota.hpp"

#include <gmock/gmock.h>

namespace trimtab::core {
namespace {

using testing::UnorderedElementsAre;

Rota rota_of(std::initializer_list<const char*> resources, bool in_rounds) {
  Rota rota;
  for (const char* resource : resources) rota.add({resource, in_rounds, 1, 4});
  return rota;
}

TEST(Rota, ANodeMeasuresOnceAllItsSeatsHaveBuiltWhateverOtherNodesDo) {
  Rota rota = rota_of({"a", "a", "b"}, true);
  for (const std::uint32_t seat : {0, 1, 2}) rota.deal(seat, {{seat}});

  rota.note_ready(0, {0});
  EXPECT_FALSE(rota.may_measure(0));
  rota.note_ready(1, {1});
  EXPECT_TRUE(rota.may_measure(0));
  EXPECT_FALSE(rota.may_measure(2));

  rota.set_measuring(0, true);
  rota.note_ready(2, {2});
  EXPECT_FALSE(rota.may_measure(1));
  EXPECT_TRUE(rota.may_measure(2));
}

TEST(Rota, ANodeIsDealtMoreOnlyWhenItsRoundIsOver) {
  Rota rota = rota_of({"a", "a", "b"}, true);
  rota.deal(0, {{7}});
  rota.note_ready(0, {7});
  EXPECT_EQ(rota.take_ready(0), Point{7});
  rota.set_measuring(0, true);

  EXPECT_EQ(rota.room(1, false), 0);
  EXPECT_EQ(rota.room(2, false), 4);
  rota.set_measuring(0, false);
  EXPECT_EQ(rota.room(1, true), 1);
}

TEST(Rota, AGpuMeasuresWhileItsBuildsGoOn) {
  Rota rota = rota_of({"gpu", "gpu"}, false);
  rota.deal(0, {{1}, {2}});
  rota.note_ready(0, {1});

  EXPECT_TRUE(rota.may_measure(0));
  EXPECT_EQ(rota.room(0, false), 2);
  rota.set_measuring(1, true);
  EXPECT_FALSE(rota.may_measure(0));
}

TEST(Rota, ASeatThatIsRemovedGivesBackItsWorkAndFreesItsNode) {
  Rota rota = rota_of({"a", "a"}, true);
  rota.deal(0, {{1}, {2}});
  rota.note_ready(0, {2});

  EXPECT_THAT(rota.remove(0), UnorderedElementsAre(Point{1}, Point{2}));
  EXPECT_EQ(rota.room(0, false), 0);
  EXPECT_EQ(rota.room(1, false), 4);
  EXPECT_TRUE(rota.may_measure(1));
}

}  // namespace
}  // namespace trimtab::core
