#pragma once

// One HTML page that needs no network (docs/report.md). The figures are computed here, and go into
// the page as JSON, which only web/ reads; so that JSON may change.

#include "results/assessment.hpp"
#include "results/results.hpp"

namespace trimtab::core {

inline constexpr std::size_t most_reported_trials = 2'000'000;

struct ReportInputs {
  template <class Contents>
  struct FromFile {
    std::string file;
    Contents contents;
  };

  std::vector<FromFile<Tuning>> tunings;
  std::vector<FromFile<Assessment>> assessments;
};

[[nodiscard]] std::string report_html(const ReportInputs& inputs);

}  // namespace trimtab::core
