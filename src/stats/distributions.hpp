#pragma once

namespace trimtab::core {

[[nodiscard]] double normal_quantile(double probability);
[[nodiscard]] double student_quantile(double probability, double degrees_of_freedom);

}  // namespace trimtab::core
