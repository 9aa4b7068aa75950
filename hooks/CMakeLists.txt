# Loaded into users' programs, so it needs only the C library, and shows only its entry points.
add_library(trimtab-regions MODULE frequency.cpp marks.cpp openmp.cpp regions.cpp)
target_link_libraries(trimtab-regions PRIVATE trimtab_options ${CMAKE_DL_LIBS})
target_compile_options(trimtab-regions PRIVATE
  -fno-exceptions -fno-threadsafe-statics -ftls-model=initial-exec)
target_link_options(trimtab-regions PRIVATE LINKER:--as-needed)
set_target_properties(trimtab-regions PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(trimtab trimtab-regions)
