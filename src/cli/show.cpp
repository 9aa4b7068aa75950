#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "formats/summary_json.hpp"
#include "formats/summary_text.hpp"
#include "store/store.hpp"

namespace trimtab::cli {
namespace {

ExitStatus run(const Arguments& arguments) {
  const core::Results results = core::read_store(arguments.get("RESULTS"));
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
          "Summarise a store, also while it is being written",
          {{"RESULTS", "", "A store"},
           {"--failures", "", "List every failure, with all its evidence", Option::Kind::flag}},
          run};
}

}  // namespace trimtab::cli
