#include "store/store.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "store/pending.hpp"
#include "support/scratch_folder.hpp"

namespace trimtab::core {
namespace {

class StoreTest : public ::testing::Test {
 protected:
  static Tuning tuning() {
    return {{.name = "p",
             .parameters = {{"x", {0, 1, 2}}},
             .measures = {"time"},
             .objectives = {{"time"}}}};
  }

  static std::size_t begin(Store& store, Tuning& tuning) {
    store.begin(tuning, {.is_reusable = [](const Trial&) { return true; }});
    return tuning.trials.size();
  }

  // Leaves the two files as kill -9 would, with three trials still pending; gives those lines.
  std::string kill_a_run() {
    Tuning running = tuning();
    Store store(folder.path() / "live");
    begin(store, running);
    database = *try_read_file(folder.path() / "live");
    std::string lines;
    for (std::uint32_t x = 0; x < 3; ++x) {
      const std::string before = *try_read_file(PendingFile::path_for(folder.path() / "live"));
      store.add({.point = {x}, .samples = {{x + 0.5}}});
      lines += try_read_file(PendingFile::path_for(folder.path() / "live"))->substr(before.size());
    }
    return lines;
  }

  testing::ScratchFolder folder;
  std::string database;
};

TEST_F(StoreTest, KeepsEveryWholeTrialWhereverAWriteWasCut) {
  const std::string lines = kill_a_run();
  const Path file = folder.write("killed", database);
  for (std::size_t size = 0; size <= lines.size(); ++size) {
    folder.write("killed-pending", lines.substr(0, size));
    const auto whole = std::ranges::count(lines.substr(0, size + 1), '\n');
    const auto tunings = read_store(file).tunings;
    EXPECT_EQ(tunings.empty() ? 0 : std::ssize(tunings[0].trials), whole) << size;
  }
}

TEST_F(StoreTest, TheNextRunTakesPendingTrialsInOnce) {
  const std::string lines = kill_a_run();
  const Path file = folder.write("killed", database);
  for (int run = 0; run < 2; ++run) {  // the second time, the lines are stale
    folder.write("killed-pending", lines);
    Tuning resumed = tuning();
    Store store(file);
    EXPECT_EQ(begin(store, resumed), 3U);
    EXPECT_EQ(resumed.trials.back().samples, std::vector<Sample>{{2.5}});
  }
  EXPECT_FALSE(exists(PendingFile::path_for(file)));
  EXPECT_EQ(read_store(file).tunings.at(0).trials.size(), 3U);
}

TEST_F(StoreTest, PendingTrialsOfADeletedStoreAreNotTakenForANewOnes) {
  folder.write("new-pending", kill_a_run());
  Tuning fresh = tuning();
  Store store(folder.path() / "new");
  EXPECT_EQ(begin(store, fresh), 0U);
}

TEST_F(StoreTest, KeepsALogThatIsNotUtf8) {
  Tuning running = tuning();
  Store store(folder.path() / "s");
  begin(store, running);
  store.add({.point = {1}, .failure = Failure{Outcome::compile_failed, "caf\xe9\nline two"}});
  EXPECT_EQ(read_store(folder.path() / "s").tunings.at(0).trials.at(0).failure->message,
            "caf\uFFFD\nline two");
}

}  // namespace
}  // namespace trimtab::core
