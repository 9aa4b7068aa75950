// KTT's own tuning loop and searchers. Its launcher runs no kernel, and asks Trimtab instead.

#include <Ktt.h>

#include <set>

#include "evaluator.hpp"

namespace {

// KTT times a launcher by the clock, so its searcher is handed the measured time in place of that.
template <class Searcher>
class Informed : public Searcher {
 public:
  explicit Informed(const std::optional<double>& milliseconds) : milliseconds_(milliseconds) {}

  bool CalculateNextConfiguration(const ktt::KernelResult& previous) override {
    ktt::KernelResult result(previous.GetKernelName(), previous.GetConfiguration());
    result.SetStatus(milliseconds_ ? ktt::ResultStatus::Ok : ktt::ResultStatus::ComputationFailed);
    result.SetExtraDuration(static_cast<ktt::Nanoseconds>(milliseconds_.value_or(0) * 1e6));
    return Searcher::CalculateNextConfiguration(result);
  }

 private:
  const std::optional<double>& milliseconds_;
};

// It needs a device, though it runs nothing there.
std::unique_ptr<ktt::Tuner> open_tuner() try {
  return std::make_unique<ktt::Tuner>(0, 0, ktt::ComputeApi::OpenCL);
} catch (const ktt::KttException&) {
  return std::make_unique<ktt::Tuner>(0, 0, ktt::ComputeApi::CUDA);
}

}  // namespace

int main() {
  Evaluator evaluator;
  ktt::Tuner::SetLoggingLevel(ktt::LoggingLevel::Error);
  const auto tuner = open_tuner();
  std::vector<std::string> names;
  std::optional<double> milliseconds;
  const ktt::KernelId kernel = tuner->CreateCompositeKernel(
      "nothing", {tuner->AddKernelDefinition("nothing", "")}, [&](ktt::ComputeInterface& compute) {
        Positions positions;
        for (const std::string& name : names) {
          positions.push_back(ktt::ParameterPair::GetParameterValue<std::uint64_t>(
              compute.GetCurrentConfiguration().GetPairs(), name));
        }
        milliseconds = evaluator.time(positions);
      });
  for (const auto& [name, positions] : evaluator.parameters) {
    names.push_back(name);
    tuner->AddParameter(kernel, name,
                        std::vector<std::uint64_t>(positions.begin(), positions.end()));
  }
  const std::set<Positions> valid(evaluator.valid.begin(), evaluator.valid.end());
  tuner->AddConstraint(kernel, names, [&](const std::vector<std::uint64_t>& values) {
    return valid.count(Positions(values.begin(), values.end())) > 0;
  });

  if (evaluator.strategy.empty() || evaluator.strategy == "mcmc") {
    tuner->SetSearcher(kernel, std::make_unique<Informed<ktt::McmcSearcher>>(milliseconds));
  } else if (evaluator.strategy == "random") {
    tuner->SetSearcher(kernel, std::make_unique<ktt::RandomSearcher>());
  } else {
    evaluator.refuse_strategy("mcmc or random");
  }
  return tuner->Tune(kernel).empty() ? 1 : 0;
}
