// CLTune's searchers, stepped as its tuner steps them. That tuner times only kernels that it has
// built itself, so the searchers are used directly, with the settings of CLTune's samples.

#define USE_OPENCL 1
#include <internal/searchers/annealing.h>
#include <internal/searchers/pso.h>
#include <internal/searchers/random_search.h>

#include <limits>
#include <memory>

#include "evaluator.hpp"

namespace {

// These two may start one place past their last configuration, so the first is put there again.
template <class Searcher>
struct Padded : Searcher {
  template <class... Arguments>
  explicit Padded(const Arguments&... arguments) : Searcher(arguments...) {
    this->configurations_.push_back(this->configurations_.front());
    this->execution_times_.push_back(this->execution_times_.front());
  }
};

std::unique_ptr<cltune::Searcher> make_searcher(const Evaluator& evaluator) {
  cltune::PSO::Parameters parameters;
  for (const auto& [name, positions] : evaluator.parameters)
    parameters.push_back({name, positions});
  cltune::Searcher::Configurations configurations;
  for (const Positions& positions : evaluator.valid) {
    auto& settings = configurations.emplace_back();
    for (std::size_t i = 0; i < positions.size(); ++i)
      settings.push_back({parameters[i].name, positions[i]});
  }
  // It rounds this share of the space down to a count.
  const double share =
      (static_cast<double>(evaluator.budget) + 0.5) / static_cast<double>(configurations.size());
  if (evaluator.strategy.empty() || evaluator.strategy == "annealing")
    return std::make_unique<Padded<cltune::Annealing>>(configurations, share, 4.0);
  if (evaluator.strategy == "pso")
    return std::make_unique<Padded<cltune::PSO>>(configurations, parameters, share, 4U, 0.4, 0.0,
                                                 0.4);
  if (evaluator.strategy == "random")
    return std::make_unique<cltune::RandomSearch>(configurations, share);
  evaluator.refuse_strategy("annealing, pso or random");
}

}  // namespace

int main() {
  Evaluator evaluator;
  const auto searcher = make_searcher(evaluator);
  for (std::size_t step = 0; step < searcher->NumConfigurations(); ++step) {
    Positions positions;
    for (const auto& setting : searcher->GetConfiguration()) positions.push_back(setting.value);
    searcher->PushExecutionTime(
        evaluator.time(positions).value_or(std::numeric_limits<float>::max()));
    searcher->CalculateNextIndex();
  }
}
