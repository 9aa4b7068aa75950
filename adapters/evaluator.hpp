#pragma once

// A C++ tuner's end of the line to `trimtab compare`; docs/compare.md gives the protocol.

#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

// For each parameter, the position of its value.
using Positions = std::vector<std::size_t>;

class Evaluator {
 public:
  struct Parameter {
    std::string name;
    Positions positions;  // from 0 up
  };

  Evaluator() : assignment_(read()) {
    budget = assignment_["budget"];
    strategy = assignment_["strategy"];
    valid = assignment_["valid"].get<std::vector<Positions>>();
    for (const auto& given : assignment_["parameters"]) {
      Parameter& parameter = parameters.emplace_back(Parameter{given["name"], {}});
      for (std::size_t i = 0; i < given["values"].size(); ++i) parameter.positions.push_back(i);
    }
  }

  // Less is better, and it is positive, since tuners take it for a time. Empty for a failure.
  // Exits once the budget is spent.
  std::optional<double> time(const Positions& positions) {
    nlohmann::json chosen;
    for (std::size_t i = 0; i < parameters.size(); ++i)
      chosen[parameters[i].name] = assignment_["parameters"][i]["values"][positions[i]];
    dprintf(descriptor, "%s\n", chosen.dump().c_str());
    const nlohmann::json cost = read()["cost"];
    if (cost.is_null()) return std::nullopt;
    const double value = cost;
    return value < 0 ? -1 / value : value;  // what is maximised comes negated
  }

  [[noreturn]] void refuse_strategy(const char* known) const {
    (void)std::fprintf(stderr, "unknown strategy '%s'; use %s\n", strategy.c_str(), known);
    std::exit(2);
  }

  std::size_t budget = 0;
  std::string strategy;
  std::vector<Parameter> parameters;
  std::vector<Positions> valid;

 private:
  static constexpr int descriptor = 3;

  static nlohmann::json read() {
    static std::FILE* const input = fdopen(descriptor, "r");
    char* line = nullptr;
    std::size_t room = 0;
    if (input == nullptr || getline(&line, &room, input) < 0) std::_Exit(0);
    nlohmann::json json = nlohmann::json::parse(line);
    std::free(line);
    return json;
  }

  nlohmann::json assignment_;
};
