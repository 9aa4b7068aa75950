#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>

#include "os/files.hpp"

namespace trimtab::core {

inline constexpr int store_format = 1;

// Throws unless the file is a store of a format that we know, or is empty: a run that was killed
// at its very start leaves it so. It is opened for writing where it can be, since a reader may have
// to roll back what a killed writer left half done.
[[nodiscard]] SQLite::Database open_database(const Path& file);

[[nodiscard]] bool has_tables(SQLite::Database& database);
void create_tables(SQLite::Database& database);

// Rethrows the current exception as an InputError that says what is wrong with the store.
[[noreturn]] void explain_store_failure(const Path& file);
[[noreturn]] void throw_cannot_write(const Path& file, const std::string& reason);

}  // namespace trimtab::core
