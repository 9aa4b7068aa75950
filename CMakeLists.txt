cmake_minimum_required(VERSION 3.22)
project(trimtab VERSION 0.1.0 LANGUAGES CXX)

option(TRIMTAB_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TRIMTAB_PYTHON_MODULE "Configure the Python module, which pip builds" OFF)
option(TRIMTAB_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

add_subdirectory(src)
add_subdirectory(hooks)
if(TRIMTAB_PYTHON_MODULE)
  add_subdirectory(python)
endif()

include(cmake/Install.cmake)

if(TRIMTAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
