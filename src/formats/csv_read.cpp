#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analysis/levels.hpp"
#include "base/text.hpp"
#include "formats/csv.hpp"
#include "formats/csv_columns.hpp"
#include "formats/csv_export.hpp"
#include "formats/csv_names.hpp"
#include "formats/tuning_builder.hpp"

namespace trimtab::core {
namespace {

constexpr double kernel_tuner_failure = 1e20;  // the time that its older versions give a failure

// Positions in CsvTable::columns.
using Positions = std::vector<std::size_t>;

bool has(const Positions& positions, std::size_t column) {
  return std::ranges::count(positions, column) > 0;
}

Positions find_factors(const CsvTable& table, const LoadOptions& options) {
  const std::vector<std::string> names = table.names();
  Positions factors;
  for (const std::string& name : options.factors) {
    const std::size_t column = find_name(names, name, "--factors", table.header);
    if (has(factors, column)) {
      throw InputError({"--factors"}, format("'{}' is named twice", name), "name it once");
    }
    factors.push_back(column);
  }
  return factors;
}

// The time comes first, and the others in the table's order.
Positions find_responses(const CsvTable& table, const LoadOptions& options,
                         const Positions& factors) {
  const std::vector<std::string> names = table.names();
  Positions asked;
  for (const Objective& objective : asked_objectives(options.objectives)) {
    asked.push_back(find_name(names, objective.name, "--objective", table.header));
    if (has(factors, asked.back())) {
      throw InputError({"--factors"}, format("'{}' is also an objective", objective.name),
                       "leave it out of one of the two");
    }
  }
  for (const std::string& name : options.measured) {
    const Positions found = matching_names(names, name);
    if (found.size() == 1 && !has(factors, found.front())) asked.push_back(found.front());
  }
  Positions responses;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool is_recognised = quantity_named(names[i]) != Quantity::unknown && !has(factors, i);
    if (is_recognised || has(asked, i)) responses.push_back(i);
  }
  if (responses.size() > 1 && !matching_names(names, "x").empty()) {  // as in x,y,time
    std::erase_if(responses,
                  [&](std::size_t i) { return measure_name(names[i]) == "y" && !has(asked, i); });
  }
  if (responses.empty()) {
    throw InputError(
        table.header,
        format("cannot tell which of the columns is measured: {}", printable(join(names, ", "))),
        "name it with --objective NAME, or --objective max:NAME if more is better");
  }
  std::ranges::stable_partition(responses,
                                [&](std::size_t i) { return measure_name(names[i]) == "time"; });
  return responses;
}

// A few words among many numbers are damage, which reading the column will report.
bool is_numeric(const ColumnSurvey& survey) { return survey.texts * 4 < survey.numbers; }

// 4.0 is the level 4, and 4 is the level 4.0 where the column also has fractions.
Value as_level(Value value) {
  const auto* real = std::get_if<double>(&value);
  const bool is_whole = real != nullptr && std::trunc(*real) == *real && std::abs(*real) < 0x1p53;
  return is_whole ? Value(static_cast<std::int64_t>(*real)) : std::move(value);
}

void widen_beside_fractions(std::vector<Value>& values) {
  const auto is_real = [](const Value& value) { return std::holds_alternative<double>(value); };
  if (std::ranges::none_of(values, is_real)) return;
  for (Value& value : values) {
    const auto* whole = std::get_if<std::int64_t>(&value);
    if (whole != nullptr && std::abs(static_cast<double>(*whole)) < 0x1p53) {
      value = static_cast<double>(*whole);
    }
  }
}

std::optional<Point> all_high(const std::vector<Parameter>& parameters) {
  const auto has_two = [](const Parameter& parameter) { return parameter.values.size() == 2; };
  if (std::ranges::none_of(parameters, has_two)) return std::nullopt;
  Point point;
  for (const Parameter& parameter : parameters) {
    if (parameter.values.size() > 2) return std::nullopt;
    point.push_back(is_higher_in_a_table(parameter.values.back(), parameter.values[0]) ? 1 : 0);
  }
  return point;
}

// 'Fast' and 'fast' may be one value typed twice, or two, as -O and -o are.
std::optional<std::string> note_on_letter_case(const Parameter& parameter) {
  std::unordered_map<std::string, std::string_view> spellings;
  for (const Value& value : parameter.values) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) continue;
    const auto [earlier, is_new] = spellings.try_emplace(lower_case(*text), *text);
    if (is_new) continue;
    return format(
        "{} and {} in column {} differ only in letter case, and count as two values; if they are "
        "one, spell them alike",
        shown(earlier->second), shown(*text), shown(parameter.name));
  }
  return std::nullopt;
}

// A word in one row, where every other value fills several, is most often a slip.
std::optional<std::string> note_on_stray_word(const Tuning& tuning, std::size_t column) {
  const Parameter& parameter = tuning.description.parameters[column];
  std::vector<std::size_t> runs(parameter.values.size());
  for (const Trial& trial : tuning.trials) runs[trial.point[column]] += trial.samples.size();
  const auto is_rare = [](std::size_t count) { return count < 4; };
  const auto stray = std::ranges::find(runs, 1U);
  if (runs.size() < 3 || stray == runs.end() || std::ranges::count_if(runs, is_rare) > 1)
    return std::nullopt;
  const auto* text = std::get_if<std::string>(&parameter.values[stray - runs.begin()]);
  if (text == nullptr) return std::nullopt;
  return format(
      "{} in column {} has only one run, and counts as a value of its own; check its spelling",
      shown(*text), shown(parameter.name));
}

class TrialReader {
 public:
  TrialReader(CsvTable table, const LoadOptions& options) : table_(std::move(table)) {
    choose_columns(options);
    std::vector<ColumnSurvey> used = measures_;
    used.insert(used.end(), parameters_.begin(), parameters_.end());
    mark_ = find_decimal_mark(table_, used);
    for (const ColumnSurvey& survey : parameters_) check_parameter(survey);
    for (const ColumnSurvey& survey : measures_)
      names_.push_back(measure_name(survey.column->name));
    objectives_ = choose_objectives(options.objectives, std::span(names_).first(response_count_),
                                    table_.header);
  }

  Tuning read(const std::string& name) && {
    Tuning tuning = read_rows();
    Description& description = tuning.description;
    for (std::size_t i = 0; i < description.parameters.size(); ++i) {
      widen_beside_fractions(description.parameters[i].values);
      auto note = note_on_letter_case(description.parameters[i]);
      if (!note) note = note_on_stray_word(tuning, i);
      if (note) table_.notes.push_back(std::move(*note));
    }
    description.name = tuning.context.device = name;
    description.measures = std::move(names_);
    description.own_units = true;
    description.objectives = std::move(objectives_);
    description.default_point = all_high(description.parameters);
    tuning.notes = std::move(table_.notes);
    return tuning;
  }

 private:
  void choose_columns(const LoadOptions& options) {
    const auto survey = [&](std::size_t i) { return survey_column(table_, table_.columns[i]); };
    const Positions factors = find_factors(table_, options);
    const Positions responses = find_responses(table_, options, factors);
    for (const std::size_t i : factors) parameters_.push_back(survey(i));
    for (const std::size_t i : responses) measures_.push_back(survey(i));
    response_count_ = responses.size();
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      if (has(factors, i) || has(responses, i)) continue;
      const ColumnSurvey other = survey(i);
      const bool is_empty = other.column->cells.size() == table_.lines.size();
      if (factors.empty() && !is_empty) parameters_.push_back(other);
      if (!factors.empty() && is_numeric(other)) measures_.push_back(other);
    }
    if (parameters_.empty()) {
      throw InputError(table_.header,
                       format("every column looks like a measurement: {}",
                              printable(join(table_.names(), ", "))),
                       "name the parameters with --factors");
    }
  }

  void check_parameter(const ColumnSurvey& survey) {
    const std::string label = survey.column->label();
    if (survey.empty && survey.numbers > survey.texts) {
      throw InputError(table_.where(survey.empty->row),
                       format("{} is a parameter, but is empty here", label),
                       "fill it in, delete the row, or name the parameters with --factors");
    }
    if (survey.empty) {
      table_.notes.push_back(format("{} is empty on line {}, which counts as a value of its own",
                                    label, table_.lines[survey.empty->row]));
    }
    if (survey.text && survey.numbers > survey.texts) {
      table_.notes.push_back(format("{} has the text {} among its numbers, on line {}", label,
                                    shown(survey.text->text), table_.lines[survey.text->row]));
    }
    const auto& misfit = mark_ == DecimalMark::point ? survey.needs_comma : survey.needs_point;
    if (misfit && table_.separator != ',' && survey.texts == 0) {
      table_.notes.push_back(format("{} in {} has another decimal mark, and was read as text",
                                    shown(misfit->text), label));
    }
  }

  Tuning read_rows() {
    TuningBuilder builder(table_.header);
    std::vector<CellCursor> levels;
    for (const ColumnSurvey& survey : parameters_) {
      builder.add_parameter(survey.column->name);
      levels.push_back(survey.column->cursor());
    }
    std::vector<CellCursor> measures;
    for (const ColumnSurvey& survey : measures_) measures.push_back(survey.column->cursor());

    std::vector<Value> values(levels.size());
    for (std::size_t row = 0; row < table_.lines.size(); ++row) {
      for (std::size_t i = 0; i < levels.size(); ++i) {
        values[i] = as_level(cell_value(levels[i].next(), mark_));
      }
      add_run(builder.add_row(values, table_.lines[row]).trial, measures, row);
    }
    Tuning tuning = std::move(builder).finish();
    settle_gaps(tuning.trials);
    return tuning;
  }

  // Scripts often log a time of -1 for a run that failed, and it must not win.
  [[nodiscard]] bool marks_a_failure(std::size_t response, double value) const {
    if (value < 0) return bare_name(names_[response]) == "time";
    return response == 0 && value == kernel_tuner_failure;
  }

  void add_run(Trial& trial, std::vector<CellCursor>& cursors, std::size_t row) {
    Sample sample(cursors.size());
    std::optional<std::string> failure;
    bool has_gap = false;
    for (std::size_t i = 0; i < cursors.size(); ++i) {
      const std::string_view cell = cursors[i].next();
      sample[i] = read_measure(table_, *measures_[i].column, {cell, row}, mark_);
      if (i >= response_count_) continue;
      const bool is_absent = std::isnan(sample[i]);
      if (is_absent ? is_failure_word(cell) : marks_a_failure(i, sample[i])) {
        if (!failure) failure = cell;
      } else if (is_absent && std::ranges::count(objectives_, names_[i], &Objective::name) > 0) {
        has_gap = true;
      }
    }
    if (failure) {
      trial.failure = {.message = std::move(*failure)};
      trial.samples.clear();
    } else if (has_gap) {
      if (gaps_++ == 0) first_gap_line_ = table_.lines[row];
    } else if (trial.ok()) {
      trial.samples.push_back(std::move(sample));
    }
  }

  // A row that lacks an objective is no sample, and a trial that is left with none has failed.
  void settle_gaps(std::vector<Trial>& trials) {
    std::size_t failed = 0;
    for (Trial& trial : trials) {
      if (!trial.ok() || !trial.samples.empty()) continue;
      trial.failure = {.message = "the table has no value for the objective"};
      ++failed;
    }
    if (gaps_ > failed) {
      table_.notes.push_back(format("left out: {} with no value for the objective, from line {}",
                                    count_of(gaps_, "row"), first_gap_line_));
    }
  }

  CsvTable table_;
  std::vector<ColumnSurvey> parameters_;
  std::vector<ColumnSurvey> measures_;  // the responses come first
  std::size_t response_count_ = 0;
  std::vector<std::string> names_;  // of the measures
  std::vector<Objective> objectives_;
  DecimalMark mark_ = DecimalMark::point;
  std::size_t gaps_ = 0;  // rows that lack an objective
  std::size_t first_gap_line_ = 0;
};

}  // namespace

Results read_csv(InputStream& input, const Path& file, LoadOptions options) {
  std::vector<std::string> wanted = options.factors;
  for (const Objective& one : asked_objectives(options.objectives)) wanted.push_back(one.name);
  std::ranges::copy(options.measured, std::back_inserter(wanted));
  CsvTable table = read_table(input, wanted);
  const std::vector<std::string> names = table.names();
  const bool is_export = csv_export::is_header(names);
  const auto is_absent = [&](const Objective& one) {
    return matching_names(names, one.name).empty();
  };
  if (options.may_lack_objectives &&
      (is_export || std::ranges::any_of(asked_objectives(options.objectives), is_absent))) {
    options.objectives.clear();
  }
  if (is_export) return csv_export::read(std::move(table), options);
  Results results;
  results.tunings.push_back(TrialReader(std::move(table), options).read(name_of_file(file)));
  return results;
}

}  // namespace trimtab::core
