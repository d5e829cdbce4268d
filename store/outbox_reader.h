#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "store/commit.h"
#include "store/sqlite.h"

namespace edge::store {

/// A read-only connection to an open Store. It sees only what is committed, and neither waits for
/// the writer nor holds it up. For one thread at a time.
class OutboxReader {
 public:
  explicit OutboxReader(const std::filesystem::path& data_dir);

  /// The messages that follow `position`, in order, ending with the one that brings their
  /// footprint() to `bytes`.
  std::vector<StoredMessage> after(Sequence position, std::size_t bytes);

 private:
  Database database_;
  Statement select_;
};

}  // namespace edge::store
