#pragma once

#include <cstdint>

namespace edge::journal {

/// A chunk is a run of entries in the bytes of core/archive.h, each after its tag. Times count from
/// the time before, and kBegin starts afresh, so chunks can be joined end to end. The numbers are
/// stored, and must not change.
enum class Tag : std::uint8_t {
  /// The time. It forgets the declared streams.
  kBegin = 1,
  /// The name and the field names of the next declared stream.
  kDeclare = 2,
  /// The time, the stream's number, `uncertain`, how long before it began and ended, the values.
  kBuiltInEvent = 3,
  kDeclaredEvent = 4,
  /// The time, the table, `op`, `where`, the rows and the id.
  kTableChange = 5,
  // The rest have the arguments of their call in Journal.
  kImpaired = 6,
  kStart = 7,
  kCalendar = 8,
  kAlert = 9,
  kReached = 10,
  kCheckpoint = 11,
  kForwarded = 12,
  kBookmark = 13,
};

}  // namespace edge::journal
