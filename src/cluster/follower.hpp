#pragma once

#include <functional>

#include "cluster/link.hpp"

namespace trimtab::core {

// Gives the problem, from `file` if that is not empty. The working folder is then the problem's.
using ProblemReader = std::function<Problem(const Path& file)>;

// All that a rank other than 0 does, until it is dismissed. What goes wrong is told to rank 0.
void follow(Link& link, const ProblemReader& read_problem, const StopFlag& stop);

}  // namespace trimtab::core
