#pragma once

#include <optional>
#include <string>

namespace trimtab::core {

// What an analysis found, or why it found nothing. One that was not asked for has neither.
template <class Result>
struct Finding {
  std::optional<Result> result;
  std::string why_absent;
};

}  // namespace trimtab::core
