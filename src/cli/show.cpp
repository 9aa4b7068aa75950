#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "formats/summary_json.hpp"
#include "formats/summary_text.hpp"
#include "study/load_results.hpp"

namespace trimtab::cli {
namespace {

ExitStatus run(const Arguments& arguments) {
  const core::Results results = core::load_results(
      arguments.get("RESULTS"),
      {arguments.get("--objective"), core::split(arguments.get("--factors"), ',')});
  if (arguments.has("--json")) {
    print_json(
        [&](core::JsonWriter& json) { json.object([&] { write_summary_fields(json, results); }); });
  } else {
    print(core::summary_text(results, {use_colour(), arguments.has("--failures")}));
  }
  return ExitStatus::done;
}

}  // namespace

Command show_command() {
  return {"show",
          "Summarise results, also those of a run in progress",
          {{"RESULTS", "", "A store, a Kernel Tuner cache, a T4 file, KTT's JSON or a CSV table"},
           {"--objective", "NAMES", "What to rank by, such as time or max:GFLOP/s"},
           {"--factors", "A,B", "The columns of a table that are its parameters"},
           {"--failures", "", "List every failure, with all its evidence", Option::Kind::flag}},
          run};
}

}  // namespace trimtab::cli
