#include "stats/distributions.hpp"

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

}  // namespace trimtab::core
