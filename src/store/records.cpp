#include "store/records.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "os/date.hpp"

namespace trimtab::core {
namespace {

using Json = nlohmann::json;

// A compiler's log need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class Read>
auto parse(std::string_view text, const Read& read) {
  try {
    return read(Json::parse(text));
  } catch (const Json::exception& error) {
    throw BadRecord(error.what());
  }
}

Json write_value(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Value read_value(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.get<std::string>();
}

template <class Items, class Write>
Json write_each(const Items& items, const Write& write) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(write(item));
  return array;
}

template <class Read>
auto read_each(const Json& array, const Read& read) {
  std::vector<decltype(read(array))> items;
  items.reserve(array.size());
  for (const Json& item : array) items.push_back(read(item));
  return items;
}

// As pairs, since an object would lose their order.
Json write_named(const NamedValues& values) {
  return write_each(values, [](const NamedValue& named) {
    return Json::array({named.name, write_value(named.value)});
  });
}

NamedValues read_named(const Json& json) {
  return read_each(json,
                   [](const Json& pair) { return NamedValue{pair.at(0), read_value(pair.at(1))}; });
}

Json write_texts(const std::vector<NamedText>& texts) {
  return write_each(texts,
                    [](const NamedText& named) { return Json::array({named.name, named.text}); });
}

std::vector<NamedText> read_texts(const Json& json) {
  return read_each(json, [](const Json& pair) { return NamedText{pair.at(0), pair.at(1)}; });
}

Json write_rules(const SizeRules& rules) {
  return {{"constants", write_texts(rules.constants)},
          {"constraints", write_texts(rules.constraints)}};
}

// A value that was not measured is NaN, which JSON writes as null.
Sample read_sample(const Json& json) {
  return read_each(json, [](const Json& value) {
    return value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>();
  });
}

void require(bool condition, const char* otherwise) {
  if (!condition) throw BadRecord(otherwise);
}

}  // namespace

std::string write_context(const Context& context) {
  Json constants = Json::object();
  for (const auto& [name, value] : context.constants) constants[name] = write_value(value);
  return dump({{"device", context.device}, {"constants", constants}});
}

Context read_context(const std::string& text) {
  return parse(text, [](const Json& json) {
    Context context{.device = json.at("device")};
    for (const auto& item : json.at("constants").items()) {
      context.constants.push_back({item.key(), read_value(item.value())});
    }
    return context;
  });
}

std::string write_ingredients(const std::map<std::string, std::string>& ingredients) {
  return dump(ingredients);
}

std::map<std::string, std::string> read_ingredients(const std::string& text) {
  return parse(text,
               [](const Json& json) { return json.get<std::map<std::string, std::string>>(); });
}

std::string write_ids(const std::vector<std::int64_t>& ids) { return dump(ids); }

std::vector<std::int64_t> read_ids(const std::string& text) {
  return parse(text, [](const Json& json) { return json.get<std::vector<std::int64_t>>(); });
}

std::string write_description(const Description& description) {
  const auto write_parameter = [](const Parameter& parameter) {
    return Json{{"name", parameter.name}, {"values", write_each(parameter.values, write_value)}};
  };
  const auto write_metric = [](const Metric& metric) {
    return Json{{"name", metric.name}, {"formula", metric.formula.text()}};
  };
  const auto write_objective = [](const Objective& objective) {
    return Json{{"name", objective.name}, {"maximise", objective.maximise}};
  };
  return dump(
      {{"name", description.name},
       {"parameters", write_each(description.parameters, write_parameter)},
       {"measures", description.measures},
       {"metrics", write_each(description.metrics, write_metric)},
       {"objectives", write_each(description.objectives, write_objective)},
       {"max_slowdown", description.max_slowdown ? Json(*description.max_slowdown) : Json()},
       {"default", description.default_point ? Json(*description.default_point) : Json()},
       {"reference", description.reference},
       {"check_sizes", write_each(description.check_sizes, write_named)},
       {"limits", write_named(description.limits)},
       {"machine", write_named(description.machine)},
       {"workload", write_named(description.workload)},
       {"own_units", description.own_units},
       {"date", description.date},
       {"rules", description.rules ? write_rules(*description.rules) : Json()},
       {"environment", write_texts(description.environment)},
       {"screening_slowdown",
        description.screening_slowdown ? Json(*description.screening_slowdown) : Json()},
       {"file", description.file},
       {"overrides", write_named(description.overrides)},
       {"options", description.options}});
}

Description read_description(const std::string& text) {
  const auto read_parameter = [](const Json& json) {
    return Parameter{json.at("name"), read_each(json.at("values"), read_value)};
  };
  const auto read_metric = [](const Json& json) {
    return Metric{json.at("name"), Expression(json.at("formula"), {}, "a stored metric")};
  };
  const auto read_objective = [](const Json& json) {
    return Objective{json.at("name"), json.at("maximise")};
  };
  return parse(text, [&](const Json& json) {
    Description description{.name = json.at("name"),
                            .parameters = read_each(json.at("parameters"), read_parameter),
                            .measures = json.at("measures"),
                            .metrics = read_each(json.at("metrics"), read_metric),
                            .objectives = read_each(json.at("objectives"), read_objective),
                            .reference = json.at("reference"),
                            .check_sizes = read_each(json.at("check_sizes"), read_named),
                            .limits = read_named(json.at("limits")),
                            .machine = read_named(json.at("machine")),
                            .file = json.at("file"),
                            .overrides = read_named(json.at("overrides")),
                            .options = json.at("options")};
    if (const Json share = json.value("max_slowdown", Json()); !share.is_null())
      description.max_slowdown = share.get<double>();
    if (const Json share = json.value("screening_slowdown", Json()); !share.is_null())
      description.screening_slowdown = share.get<double>();
    if (const Json rules = json.value("rules", Json()); !rules.is_null())
      description.rules = {read_texts(rules.at("constants")), read_texts(rules.at("constraints"))};
    description.workload = read_named(json.value("workload", Json::array()));
    description.own_units = json.value("own_units", false);
    description.date = json.value("date", "");
    description.environment = read_texts(json.value("environment", Json::array()));
    if (!json.at("default").is_null()) description.default_point = json.at("default").get<Point>();
    const auto is_known = [&](const Objective& objective) {
      return std::ranges::count(description.measures, objective.name) +
                 std::ranges::count(description.metrics, objective.name, &Metric::name) >
             0;
    };
    require(
        !description.objectives.empty() && std::ranges::all_of(description.objectives, is_known),
        "a run has no objective that it measured");
    return description;
  });
}

TrialRecords::TrialRecords(const Description& description) : description_(&description) {
  for (const Parameter& parameter : description.parameters) {
    auto& positions = positions_.emplace_back();
    for (const Value& value : parameter.values) positions.emplace(value, positions.size());
  }
}

std::string TrialRecords::write(const Trial& trial) const {
  Json json = {{"configuration", Json::object()},
               {"outcome", to_string(trial.outcome())},
               {"finished_at", trial.finished_at.count()}};
  for (const auto& [name, value] : configuration_of(*description_, trial)) {
    json["configuration"][name] = write_value(value);
  }
  if (!trial.samples.empty()) json["samples"] = trial.samples;
  if (trial.ok() && !trial.reported.empty()) json["reported"] = trial.reported;
  if (trial.failure) json["message"] = trial.failure->message;
  if (trial.failure && trial.failure->limit > Seconds(0))
    json["limit"] = trial.failure->limit.count();
  if (!trial.check_size.empty()) json["check_size"] = write_named(trial.check_size);
  if (trial.clock_share) json["clock_share"] = *trial.clock_share;
  return dump(json);
}

std::optional<Trial> TrialRecords::read(std::string_view text) const {
  return parse(text, [&](const Json& json) -> std::optional<Trial> {
    Trial trial{.finished_at = Seconds(json.at("finished_at").get<double>())};
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      const Json& value = json.at("configuration").at(description_->parameters[i].name);
      const auto found = positions_[i].find(read_value(value));
      if (found == positions_[i].end()) return std::nullopt;
      trial.point.push_back(found->second);
    }
    const auto outcome = outcome_named(json.at("outcome").get<std::string>());
    require(outcome.has_value(), "a trial has an unknown outcome");
    if (outcome == Outcome::ok) {
      if (json.contains("reported")) trial.reported = read_sample(json.at("reported"));
      if (json.contains("samples")) trial.samples = read_each(json.at("samples"), read_sample);
      const auto is_whole = [&](const Sample& sample) {
        return sample.size() == description_->measures.size();
      };
      require((trial.reported.empty() ? !trial.samples.empty() : is_whole(trial.reported)) &&
                  std::ranges::all_of(trial.samples, is_whole),
              "a trial lacks samples");
    } else {
      trial.failure = {*outcome, json.at("message"), Seconds(json.value("limit", 0.0))};
    }
    if (json.contains("check_size")) trial.check_size = read_named(json.at("check_size"));
    if (json.contains("clock_share")) trial.clock_share = json.at("clock_share").get<double>();
    return trial;
  });
}

std::string TrialRecords::write_confirmation(const Tuning& tuning) const {
  Json finalists = Json::array();
  for (const Trial& trial : tuning.trials) {
    if (trial.confirmed) finalists.push_back(Json::parse(write(trial)));
  }
  return dump({{"finalists", finalists}, {"notes", tuning.notes}, {"date", today()}});
}

void TrialRecords::read_confirmation(const std::string& text, std::vector<Trial>& trials,
                                     Tuning& tuning) const {
  parse(text, [&](const Json& json) {
    tuning.notes = json.at("notes").get<std::vector<std::string>>();
    // A later run that reused them checked nothing.
    tuning.description.date = json.value("date", "");
    for (const Json& record : json.at("finalists")) {
      auto fresh = read(dump(record));
      const auto stale =
          fresh ? std::ranges::find(trials, fresh->point, &Trial::point) : trials.end();
      if (stale != trials.end()) stale->confirm(std::move(*fresh));
    }
  });
}

}  // namespace trimtab::core
