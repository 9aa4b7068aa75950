#pragma once

// Users' programs rely on what these write (docs/deploy.md). Add to it, and never change it.

#include "deploy/plan.hpp"
#include "formats/json_writer.hpp"

namespace trimtab::core {

// `name` is the namespace; in capitals, it is the prefix of variables.
[[nodiscard]] std::string write_header(const Plan& plan, const std::string& name);

// Into an object that the caller has opened.
void write_plan_fields(JsonWriter& json, const Plan& plan);

// These hold one entry, and warn of what they leave out.
[[nodiscard]] std::string write_cmake(const Plan& plan, const Entry& entry, const std::string& name,
                                      std::vector<std::string>& warnings);
[[nodiscard]] std::string write_environment(const Plan& plan, const Entry& entry,
                                            const std::string& name,
                                            std::vector<std::string>& warnings);

}  // namespace trimtab::core
