#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/table_change.h"

namespace edge::tables {

/// Remembers the latest commands that were applied, so that a repeat cannot undo what came after.
class CommandMemory {
 public:
  /// The id of a change that comes from a table's file. Those of commands are JSON.
  static constexpr const char* kFileId = "file";

  /// Hashes, which are stored.
  struct Mark {
    /// Of the table's name and the id.
    std::uint64_t name = 0;
    std::uint64_t content = 0;
    bool replaces_table = false;

    static void archive(auto& self, auto& archive) {
      archive(self.name, self.content, self.replaces_table);
    }
  };

  enum class Seen { kNever, kSame, kOther };

  /// Nothing for a change without an id.
  static std::optional<Mark> markOf(const TableChange& change);

  /// One that is recalled counts as the latest again.
  Seen recall(const Mark& mark);
  /// For each change that was applied. It may have no id.
  void remember(const TableChange& change);

  /// Whether a table's file held just this when it was last loaded.
  bool wasLoaded(const TableChange& file) const;
  /// So that a table that is dropped and later comes back is filled again.
  void forgetFilesBut(const std::vector<std::string>& tables);

  static void archive(auto& self, auto& archive) {
    archive(self.edits_, self.replacements_, self.files_);
  }

 private:
  /// Oldest first. Kept apart, so that no run of edits can push out a retained replacement.
  std::deque<Mark> edits_;
  std::deque<Mark> replacements_;
  /// The content of each table's file, by Mark::name.
  std::map<std::uint64_t, std::uint64_t> files_;
};

}  // namespace edge::tables
