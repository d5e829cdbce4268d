#pragma once

#include <string>
#include <vector>

#include "core/time.h"
#include "core/value.h"

namespace edge {

/// A change to one table, applied whole or not at all. Its values are as JSON gave them: the
/// table converts each to its column's type.
struct TableChange {
  enum class Op { kUpsert, kDelete, kReplace };

  Time time;
  std::string table;
  Op op = Op::kUpsert;
  /// Columns and the values they must have. It picks the rows that kDelete and kReplace remove.
  std::vector<Member> where;
  std::vector<std::vector<Member>> rows;
  /// The sender's name for a change that came as a command, by which a repeat is known; or "".
  std::string id;
};

}  // namespace edge
