#include "store/pending.hpp"

#include <fcntl.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "store/database.hpp"

namespace trimtab::core {

Path PendingFile::path_for(const Path& store) {
  std::error_code ignored;
  return weakly_canonical(absolute(store), ignored) += "-pending";
}

std::vector<TrialRow> PendingFile::parse(std::string_view lines, std::string_view token) {
  std::vector<TrialRow> rows;
  for (const std::string& line : split(lines, '\n')) {
    const std::string_view signed_part = std::string_view(line).substr(line.find(' ') + 1);
    if (!line.starts_with(digest(signed_part)) || !signed_part.starts_with(token)) continue;
    const std::string rest(signed_part.substr(token.size() + 1));
    rows.push_back({std::stoll(rest), rest.substr(rest.find(' ') + 1)});
  }
  return rows;
}

PendingFile::PendingFile(Path store, std::string token)
    : store_(std::move(store)),
      token_(std::move(token)),
      file_(open(path_for(store_).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC,
                 0666)) {
  if (!file_) throw_cannot_write(store_, errno_text());
}

void PendingFile::append(TrialRow row) {
  const std::string signed_part = format("{} {} {}", token_, row.id, row.record);
  if (!write_all(file_.get(), format("{} {}\n", digest(signed_part), signed_part))) {
    throw_cannot_write(store_, errno_text());
  }
  rows_.push_back(std::move(row));
}

void PendingFile::clear() {
  rows_.clear();
  if (ftruncate(file_.get(), 0) != 0) throw_cannot_write(store_, errno_text());
}

void PendingFile::discard() noexcept {
  std::error_code ignored;
  if (rows_.empty()) remove(path_for(store_), ignored);
}

}  // namespace trimtab::core
