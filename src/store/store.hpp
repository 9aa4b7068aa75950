#pragma once

// The store is one SQLite file; docs/store.md gives its format and the reasons for it.

#include <functional>
#include <map>
#include <memory>

#include "results/results.hpp"

namespace trimtab::core {

// The store of a run in progress. One process at a time can hold it; any number can read it.
// A failure to write, as on a full disk, is an InputError, and leaves earlier trials whole.
class Store {
 public:
  struct Setup {
    // Everything that could change a trial. Trials are reused only where all of it is the same.
    std::map<std::string, std::string> ingredients;
    // Likewise for the fresh timing of finalists, which also needs the same trials.
    std::string confirmation_terms;
    std::function<bool(const Trial&)> is_reusable;
  };

  // The ingredients that differ from the last run's in this context, and what that run had stored.
  struct Change {
    std::vector<std::string> names;
    std::size_t trials = 0;
  };

  // Throws, with nothing changed, if the file is there and is not a store that we can open.
  static void check(const Path& file);

  // Makes the file if it is not there.
  explicit Store(const Path& file);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // Records the start of a run, and gives `tuning` the trials that can be reused, confirmed if
  // their confirmation still stands.
  Change begin(Tuning& tuning, const Setup& setup);
  // It survives kill -9 once this returns. A later trial of a configuration replaces an earlier.
  void add(const Trial& trial);
  // Records the confirmed trials of `tuning`, and its notes.
  void confirm(const Tuning& tuning);
  // Moves every trial into the file, and syncs it.
  void flush();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The latest run in each context, as far as it has come.
[[nodiscard]] Results read_store(const Path& file);

}  // namespace trimtab::core
