#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "space/space.hpp"

namespace trimtab::core {

using Definitions = std::vector<std::pair<std::string, std::string>>;  // names and their values

inline std::vector<Parameter> parameters_of(const Definitions& definitions) {
  std::vector<Parameter> parameters;
  for (const auto& [name, values] : definitions) {
    parameters.push_back({name, Expression(values, {}, name).evaluate_list({}), {"p.toml", 1}});
  }
  return parameters;
}

// They are named c1, c2 and so on, and stand on lines 11, 12 and so on.
inline std::vector<Constraint> constraints_of(const std::vector<std::string>& texts) {
  std::vector<Constraint> constraints;
  for (const std::string& text : texts) {
    const std::string name = "c" + std::to_string(constraints.size() + 1);
    const Location where{"p.toml", 11 + constraints.size()};
    constraints.push_back({name, Expression(text, where, "constraint '" + name + "'"), where});
  }
  return constraints;
}

inline Space space_of(const Definitions& definitions, const std::vector<std::string>& texts,
                      const NamedValues& constants = {}) {
  return {parameters_of(definitions), constraints_of(texts), Scope(constants)};
}

// x0, x1 and so on, all with the same values.
inline Definitions alike(int count, const std::string& values) {
  Definitions definitions;
  for (int i = 0; i < count; ++i) definitions.emplace_back("x" + std::to_string(i), values);
  return definitions;
}

inline std::vector<Point> take(const PointStream& stream, std::size_t most = SIZE_MAX) {
  std::vector<Point> points;
  while (points.size() < most) {
    std::optional<Point> point = stream();
    if (!point) break;
    points.push_back(std::move(*point));
  }
  return points;
}

template <class Action>
std::string error_from(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace trimtab::core
