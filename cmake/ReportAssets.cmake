# Puts the report's style and scripts, and Chart.js, into the program.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
  DOC "Chart.js 3, as one minified file")
set(web ${PROJECT_SOURCE_DIR}/src/report/web)
file(GLOB scripts CONFIGURE_DEPENDS ${web}/*.js)  # in the order of their numbers
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${scripts} ${web}/style.css ${CHART_JS})

file(READ ${CHART_JS} chart_library)
file(READ ${web}/style.css report_style)
set(report_script "")
foreach(script ${scripts})
  file(READ ${script} text)
  string(APPEND report_script "${text}")
endforeach()

configure_file(${PROJECT_SOURCE_DIR}/src/report/assets.cpp.in report_assets.cpp @ONLY)
target_sources(trimtab_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_assets.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/report_assets.cpp PROPERTIES
  COMPILE_OPTIONS -Wno-overlength-strings)
