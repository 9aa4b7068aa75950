#pragma once

#include <string_view>

namespace trimtab::core {

// The files of web/, and Chart.js. The build puts them into assets.cpp.in.
extern const std::string_view report_style;
extern const std::string_view report_script;
extern const std::string_view chart_library;

}  // namespace trimtab::core
