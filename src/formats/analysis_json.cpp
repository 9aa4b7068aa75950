#include "formats/analysis_json.hpp"

#include <cmath>

namespace trimtab::core {
namespace {

std::string name_of(TestMethod method) {
  if (method == TestMethod::none) return "none";
  return method == TestMethod::lenth ? "lenth" : "f_test";
}

void write_texts(JsonWriter& json, const std::vector<std::string>& texts) {
  json.array(texts, [&](const std::string& text) { json.value(text); });
}

void write_point_fields(JsonWriter& json, const Tuning& tuning, const FrontPoint& point) {
  const std::vector<Objective>& objectives = tuning.description.objectives;
  const auto by_objective = [&](std::string_view key, const std::vector<double>& values) {
    json.key(key).object([&] {
      for (std::size_t i = 0; i < values.size(); ++i) json.field(objectives[i].name, values[i]);
    });
  };
  json.key("configuration").values(configuration_of(tuning.description, *point.trial));
  by_objective("values", point.values);
  json.key("intervals").object([&] {
    for (std::size_t i = 0; i < point.intervals.size(); ++i) {
      json.key(objectives[i].name)
          .array(std::array{point.intervals[i].low, point.intervals[i].high},
                 [&](double end) { json.value(end); });
    }
  });
  json.count("samples", point.runs);
  by_objective("change_pct", point.change_pct);
  by_objective("change_from_low_pct", point.change_from_low_pct);
  json.key("like").array(point.like, [&](std::size_t i) { json.raw(std::to_string(i)); });
  json.field("like_all_high", point.like_all_high);
  json.field("like_all_low", point.like_all_low);
}

}  // namespace

void write_effects(JsonWriter& json, const Effects& effects) {
  for (const Effect& effect : effects.terms) {
    json.object([&] {
      json.field("term", effect.term);
      json.field("response", effects.response);
      json.field("effect", effect.effect.value_or(NAN));
      json.field("p", effect.p.value_or(NAN));
      json.field("method", name_of(effect.p ? effects.method : TestMethod::none));
      write_texts(json.key("aliased_with"), effect.aliased_with);
      json.key("levels").array(effect.levels, [&](const LevelMean& level) {
        json.values({{"level", level.level}, {"mean", level.mean}});
      });
    });
  }
}

void write_fit(JsonWriter& json, const Effects& effects) {
  json.object([&] {
    json.field("response", effects.response);
    json.field("method", name_of(effects.method));
    json.field("mean", effects.mean);
    json.count("runs", effects.runs);
    json.count("combinations", effects.combinations);
    json.count("residual_degrees", effects.pure_error.degrees + effects.lack_of_fit.degrees);
    json.field("lack_of_fit_p", effects.lack_of_fit_p.value_or(NAN));
    write_texts(json.key("notes"), effects.notes);
  });
}

void write_front(JsonWriter& json, const Tuning& tuning, const Front& front) {
  json.array(front.points, [&](const FrontPoint& point) {
    json.object([&] {
      write_point_fields(json, tuning, point);
      if (front.chosen) json.field("chosen", &point == &front.points[*front.chosen]);
    });
  });
}

void write_front_point(JsonWriter& json, const Tuning& tuning,
                       const std::optional<FrontPoint>& point) {
  if (!point) return json.raw("null");
  json.object([&] { write_point_fields(json, tuning, *point); });
}

}  // namespace trimtab::core
