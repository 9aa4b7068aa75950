#include <algorithm>

#include "store/history.hpp"
#include "store/store.hpp"

namespace trimtab::core {

Results read_store(const Path& file) try {
  require_file(file, {});
  // Before the database: a run that moves these lines into it meanwhile then loses us nothing.
  const std::string pending_lines = try_read_file(PendingFile::path_for(file)).value_or("");
  SQLite::Database database = open_database(file);
  const SQLite::Transaction one_view(database);
  Results results;
  if (!has_tables(database)) return results;
  const Unsaved unsaved = find_unsaved(database, pending_lines);
  results.set_aside = database.execAndGet("SELECT count(*) FROM trials").getInt64();

  // A run that was refused before its first trial must not hide those before it.
  SQLite::Statement runs(database, R"(
      SELECT id, setup, context, description, confirmation_terms, passed_over FROM runs JOIN (
        SELECT context, min(runs.id) AS first, max(runs.id) AS last
        FROM runs JOIN setups ON setups.id = setup
        WHERE runs.id = ? OR setup IN (SELECT setup FROM runs WHERE id IN (SELECT run FROM trials))
        GROUP BY context) ON id = last
      ORDER BY first)");
  runs.bind(1, unsaved.rows.empty() ? 0 : unsaved.run);
  while (runs.executeStep()) {
    const std::int64_t setup = runs.getColumn("setup").getInt64();
    Tuning tuning{.description = read_description(runs.getColumn("description").getString()),
                  .context = read_context(runs.getColumn("context").getString())};
    const bool is_last = runs.getColumn("id").getInt64() == unsaved.run;
    History history(database, setup, tuning.description,
                    is_last ? unsaved.rows : std::vector<TrialRow>());
    const auto passed_over = read_ids(runs.getColumn("passed_over").getString());
    history.drop_if(
        [&](std::int64_t id, const Trial&) { return std::ranges::binary_search(passed_over, id); });
    std::move(history).move_into(tuning, runs.getColumn("confirmation_terms").getString());
    results.set_aside -= count_trials(database, setup);
    results.tunings.push_back(std::move(tuning));
  }
  return results;
} catch (...) {
  explain_store_failure(file);
}

}  // namespace trimtab::core
