#include "cli/results_options.hpp"

#include "base/text.hpp"
#include "cli/options.hpp"
#include "study/load_results.hpp"

namespace trimtab::cli {
namespace {

core::Results load(const Arguments& arguments, const core::LoadOptions& options) {
  core::Results results = core::load_results(arguments.get("RESULTS"), options);
  keep_chosen_context(arguments, results.tunings);
  return results;
}

}  // namespace

std::vector<Option> results_options() {
  return {{"RESULTS", "", "A store, a Kernel Tuner cache, a T4 or KTT file, or a CSV table"},
          {"--objective", "NAME", "What to minimise, or max:NAME", Option::Kind::repeated},
          {"--factors", "A,B", "The columns of a table that are its parameters",
           Option::Kind::repeated},
          {"--context", "N", "Only the N-th device and size, counting from 1"}};
}

core::LoadOptions read_load_options(const Arguments& arguments) {
  return {core::join(arguments.all("--objective"), ","),
          core::split(core::join(arguments.all("--factors"), ","), ',')};
}

std::vector<core::Tuning> read_one_of_several(const std::string& file,
                                              const core::LoadOptions& options) try {
  std::vector<core::Tuning> tunings = core::load_results(file, options).tunings;
  if (tunings.empty()) throw core::InputError({file}, "it holds no trials yet", "tune first");
  return tunings;
} catch (const core::InputError& error) {
  if (!error.where().file.starts_with("--")) throw;
  throw core::InputError({file}, error.cause(), error.fix());
}

core::Results read_results(const Arguments& arguments) {
  return load(arguments, read_load_options(arguments));
}

core::Tuning read_one_context(const Arguments& arguments) {
  return read_one_context(arguments, read_load_options(arguments));
}

core::Tuning read_one_context(const Arguments& arguments, const core::LoadOptions& options) {
  std::vector<core::Tuning> tunings = load(arguments, options).tunings;
  if (tunings.size() == 1) return std::move(tunings.front());
  const core::Location where{arguments.get("RESULTS")};
  if (tunings.empty()) throw core::InputError(where, "it holds no trials yet", "tune first");
  std::string choices;
  for (std::size_t i = 0; i < tunings.size(); ++i) {
    const auto& [device, constants] = tunings[i].context;
    choices += core::format("\n    --context {}  {}{}{}", i + 1, device,
                            constants.empty() ? "" : ", ", core::to_text(constants));
  }
  throw core::InputError(where,
                         core::format("it holds {} contexts, and this takes one", tunings.size()),
                         "choose one:" + choices);
}

}  // namespace trimtab::cli
