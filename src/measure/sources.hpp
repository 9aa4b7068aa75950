#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "os/files.hpp"

namespace trimtab::core {

struct SourceSearch {
  Path folder;
  Path source;
  std::vector<std::string> flags;  // every word that any configuration gives the compiler
  std::vector<std::string> texts;  // other text that reaches the source, such as macros' values
  std::vector<std::string> system_folders;
};

// Every file that a compile of one source could read, in any configuration, and the names in them.
//
// It follows #include lines without evaluating the conditions around them, so it may find too much,
// which costs only a needless compile. An #include of a macro stands for every header nearby.
class Sources {
 public:
  explicit Sources(const SourceSearch& search);

  // The user's files, by their path from the problem's folder, with their digests.
  [[nodiscard]] const std::map<std::string, std::string>& files() const { return files_; }
  [[nodiscard]] const std::string& system_digest() const { return system_digest_; }

  // The user's files that start with a byte-order mark: as an #include names them, and their paths.
  [[nodiscard]] const std::map<std::string, std::string>& marked_files() const { return marked_; }

  // Whether a macro of this name could change the code. In a system header, only a mention in an
  // #if counts: any other would be a clash of names.
  [[nodiscard]] bool could_see(const std::string& name) const;
  // Whether the user's files #define it with no #ifndef or the like.
  [[nodiscard]] bool overrides(const std::string& name) const {
    return defined_.contains(name) && !tested_.contains(name);
  }
  [[nodiscard]] std::vector<std::string> identifiers() const;
  // It uses OpenMP, and no flag in any configuration says how; if one does, the flags decide.
  [[nodiscard]] bool needs_openmp_flag() const { return uses_openmp_ && !flags_name_openmp_; }

  // Throws if one of the user's files is no longer what it was when it was read.
  void require_unchanged() const;

 private:
  class Walk;

  Path folder_;
  std::map<std::string, std::string> files_;
  std::map<std::string, std::filesystem::file_time_type> write_times_;
  std::map<std::string, std::string> marked_;
  std::string system_digest_;
  std::set<std::string, std::less<>> identifiers_;
  std::set<std::string, std::less<>> system_conditions_;
  std::set<std::string> defined_;
  std::set<std::string> tested_;
  bool pastes_tokens_ = false;
  bool uses_openmp_ = false;
  bool flags_name_openmp_ = false;
};

}  // namespace trimtab::core
