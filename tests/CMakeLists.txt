find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
include(GoogleTest)

# One program for each folder here that has C++ tests, linked to the module of the same name.
foreach(module base expr stats os space problem results measure executor search formats store study api)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*_test.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${module}_tests ${sources})
  target_include_directories(${module}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${module}_tests PRIVATE -O0)  # halves the time to build them
  target_compile_definitions(${module}_tests PRIVATE TRIMTAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${module}_tests PRIVATE
    trimtab_${module} GTest::gmock GTest::gtest_main ${RAPIDCHECK_LIBRARY})
  set_target_properties(${module}_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${module}_tests DISCOVERY_MODE PRE_TEST)
endforeach()
