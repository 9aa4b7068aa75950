#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "space/checker.hpp"
#include "space/components.hpp"

namespace trimtab::core::space {

struct Level {
  std::uint32_t parameter = 0;
  std::span<const std::uint32_t> domain;
  std::vector<const Test*> tests;       // those whose last parameter this is
  std::vector<std::size_t> lookaheads;  // later tests, which bounds may settle here
  std::size_t last_use = 0;             // the last level whose tests read the parameter
};

// A component as nested loops, each test in the outermost loop that can apply it.
class Route {
 public:
  // Keeps pointers into `domains`.
  Route(const Rules& rules, const Component& component, std::span<const std::uint32_t> order,
        std::span<const Domain> domains);

  [[nodiscard]] std::span<const Level> levels() const { return levels_; }

  // Gives the level's parameter a value, after those before it, and applies the level's tests.
  [[nodiscard]] Verdict step(std::size_t level, std::uint32_t position, Checker& checker) const {
    const Level& here = levels_[level];
    checker.set(here.parameter, position);
    checker.add_work(1);
    Verdict verdict = Verdict::holds;
    for (const Test* test : here.tests) {
      verdict = std::max(verdict, checker.check(*test));
      if (verdict == Verdict::fails) return verdict;
    }
    for (const std::size_t index : here.lookaheads) {
      const Lookahead& ahead = lookaheads_[index];
      if (!checker.may_hold(*ahead.test, ahead.parameters, level)) return Verdict::fails;
    }
    return verdict;
  }
  // Throws the error of a test that faults at that level.
  void raise_fault(std::size_t level, Checker& checker) const;

 private:
  struct Lookahead {
    const Test* test;
    std::vector<Outlook> parameters;  // by level
  };
  void add_lookahead(Lookahead lookahead);

  std::vector<Level> levels_;
  std::vector<Lookahead> lookaheads_;
};

}  // namespace trimtab::core::space
