#include "cli/search_options.hpp"

#include <limits>

#include "base/text.hpp"
#include "cli/options.hpp"
#include "search/strategy.hpp"
#include "study/load_results.hpp"

namespace trimtab::cli {

std::string strategy_names() {
  std::vector<std::string> names;
  for (const core::StrategyKind& kind : core::strategy_kinds()) names.push_back(kind.name);
  return core::join(names, ", ");
}

Option prior_option() {
  return {"--prior", "RESULTS",
          "Start from a run on another device or at another size; may be repeated",
          Option::Kind::repeated};
}

std::uint64_t read_seed(const Arguments& arguments) {
  if (!arguments.has("--seed")) return 0;
  return read_integer(arguments, "--seed", 0, std::numeric_limits<std::int64_t>::max());
}

std::vector<core::Tuning> read_prior(const Arguments& arguments) {
  return core::load_prior({arguments.all("--prior").begin(), arguments.all("--prior").end()},
                          core::join(arguments.all("--objective"), ","));
}

}  // namespace trimtab::cli
