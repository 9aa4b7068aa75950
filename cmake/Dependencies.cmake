# Only SQLite and the C and C++ runtimes are linked dynamically, so that one build can be copied
# to a compute node. Drivers are loaded at run time and need no headers.
find_package(Threads REQUIRED)
find_path(TRIMTAB_PATH_toml___toml_h toml++/toml.h)
if(NOT TRIMTAB_PATH_toml___toml_h)
  message(FATAL_ERROR "Libraries are missing. In a checkout, `./dev prepare` installs or names them.")
endif()
find_package(SQLite3 REQUIRED)
find_library(SQLITECPP_LIBRARY NAMES libSQLiteCpp.a SQLiteCpp REQUIRED)
find_library(ZLIB_STATIC_LIBRARY NAMES libz.a z REQUIRED)
find_library(PCRE2_LIBRARY NAMES libpcre2-8.a pcre2-8 REQUIRED)

# libdw, and all that its archive may need.
foreach(name dw elf lzma bz2 zstd z)
  find_library(TRIMTAB_ARCHIVE_${name} NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND DWARF_LIBRARIES ${TRIMTAB_ARCHIVE_${name}})
endforeach()

# Found by path, because the CMake packages of several of these select a shared library.
add_library(trimtab_headers INTERFACE)
foreach(header
    CLI/CLI.hpp SQLiteCpp/Database.h boost/math/distributions/students_t.hpp cereal/cereal.hpp
    fmt/core.h nlohmann/json.hpp pcre2.h rapidjson/reader.h toml++/toml.h xxhash.h zlib.h
    Eigen/Core elfutils/libdwfl.h)
  string(MAKE_C_IDENTIFIER "TRIMTAB_PATH_${header}" folder)
  find_path(${folder} ${header} PATH_SUFFIXES eigen3 REQUIRED)
  target_include_directories(trimtab_headers SYSTEM INTERFACE ${${folder}})
endforeach()
