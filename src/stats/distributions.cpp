#include "stats/distributions.hpp"

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace trimtab::core {

namespace policies = boost::math::policies;
using InDoubles = policies::policy<policies::promote_double<false>>;

double normal_quantile(double probability) {
  return quantile(boost::math::normal_distribution<double, InDoubles>(), probability);
}

double student_quantile(double probability, double degrees_of_freedom) {
  return quantile(boost::math::students_t_distribution<double, InDoubles>(degrees_of_freedom),
                  probability);
}

double fisher_tail(double ratio, double numerator_degrees, double denominator_degrees) {
  if (!(ratio > 0)) return 1;
  if (std::isinf(ratio * numerator_degrees)) return 0;
  const boost::math::fisher_f_distribution<double, InDoubles> fisher(numerator_degrees,
                                                                     denominator_degrees);
  return cdf(complement(fisher, ratio));
}

}  // namespace trimtab::core
