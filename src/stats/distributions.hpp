#pragma once

namespace trimtab::core {

[[nodiscard]] double normal_quantile(double probability);
[[nodiscard]] double student_quantile(double probability, double degrees_of_freedom);
// The chance that Fisher's F is `ratio` or more. The square of Student's t is F with one degree.
[[nodiscard]] double fisher_tail(double ratio, double numerator_degrees,
                                 double denominator_degrees);

}  // namespace trimtab::core
