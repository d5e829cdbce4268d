#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "core/time.h"
#include "store/sqlite.h"

namespace edge::store {

/// A row of the journal, without its bytes.
struct JournalRow {
  std::int64_t id = 0;
  Time first;
  Time last;
  /// The id of the latest row with a checkpoint, this one included; 0 for none.
  std::int64_t checkpoint = 0;
  /// The journal's own clock at `last`, which a wrong wall clock cannot move far.
  Duration running_time{};
  std::int64_t bytes_before = 0;
  std::int64_t size = 0;

  std::int64_t bytesAfter() const { return bytes_before + size; }
};

/// Finds rows of the journal. Times and sizes grow with the id, so bisecting the primary key does
/// the work of an index, which would cost one more page at every commit.
class JournalIndex {
 public:
  explicit JournalIndex(Database& database);

  std::optional<JournalRow> atOrAfter(std::int64_t id);
  std::optional<JournalRow> atOrBefore(std::int64_t id);
  std::optional<JournalRow> oldest() { return atOrAfter(0); }
  std::optional<JournalRow> newest();

  /// The id of the first row that has `reached` some point, or one past the newest.
  std::int64_t firstThat(const std::function<bool(const JournalRow&)>& reached);

 private:
  Statement forwards_;
  Statement backwards_;
};

}  // namespace edge::store
