#include "space/route.hpp"

#include <utility>

namespace trimtab::core::space {
namespace {

// With fewer combinations left, trying them costs no more than bounding them.
constexpr std::uint64_t fewest_worth_bounding = 16;

expr::Bounds bounds_of(const Parameter& parameter, const Domain& domain) {
  const auto at = [&](std::uint32_t position) {
    return expr::bounds_of(expr::view_value(parameter.values[position]));
  };
  expr::Bounds bounds = at(domain[0]);
  for (const std::uint32_t position : domain) bounds = expr::hull(bounds, at(position));
  return bounds;
}

}  // namespace

Route::Route(const Rules& rules, const Component& component, std::span<const std::uint32_t> order,
             std::span<const Domain> domains) {
  std::vector<Outlook> outlooks(domains.size());
  for (const std::uint32_t parameter : order) {
    const Domain& domain = domains[parameter];
    outlooks[parameter] = {parameter, levels_.size(),
                           bounds_of(rules.parameters()[parameter], domain)};
    levels_.push_back({.parameter = parameter, .domain = domain, .last_use = levels_.size()});
  }
  for (const Test* test : component.tests) {
    std::vector<Outlook> used;
    used.reserve(test->parameters.size());
    for (const std::uint32_t parameter : test->parameters) used.push_back(outlooks[parameter]);
    std::ranges::sort(used, {}, &Outlook::level);
    const std::size_t last = used.back().level;
    levels_[last].tests.push_back(test);
    for (const Outlook& outlook : used) {
      levels_[outlook.level].last_use = std::max(levels_[outlook.level].last_use, last);
    }
    if (!test->is_predicate()) add_lookahead({test, std::move(used)});
  }
}

void Route::add_lookahead(Lookahead lookahead) {
  std::uint64_t combinations = 1;
  for (std::size_t i = lookahead.parameters.size() - 1; i > 0; --i) {
    if (combinations < fewest_worth_bounding) {
      combinations *= levels_[lookahead.parameters[i].level].domain.size();
    }
    if (combinations >= fewest_worth_bounding) {
      levels_[lookahead.parameters[i - 1].level].lookaheads.push_back(lookaheads_.size());
    }
  }
  if (combinations >= fewest_worth_bounding) lookaheads_.push_back(std::move(lookahead));
}

void Route::raise_fault(std::size_t level, Checker& checker) const {
  for (const Test* test : levels_[level].tests) checker.raise_fault(*test);
}

}  // namespace trimtab::core::space
