#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "store/address.h"
#include "store/sqlite.h"
#include "store/write_ahead_log.h"

namespace edge::store {

/// A damaged store, read page by page. It needs neither the schema nor the trees that lead to the
/// rows, so damage costs only the rows that it touches. Debian's SQLite has no such reader.
class Pages {
 public:
  /// The fields may be anything at all, and are valid during the call.
  using RowTaker = std::function<void(std::int64_t rowid, std::vector<Field>& fields)>;

  /// See WriteAheadLog::scan() for when this may be made.
  explicit Pages(const Address& address);

  /// The first page is 1. What cannot be read is zeros.
  std::string read(std::uint32_t number) const;

  /// All but the free pages, which hold rows that were deleted. If the list of those is damaged,
  /// all.
  std::vector<std::uint32_t> inUse() const;

  /// In order of rowid. It gives nothing unless the page is a leaf of a table.
  void forEachRow(std::uint32_t number, const RowTaker& take) const;

 private:
  std::vector<std::uint32_t> freePages() const;
  /// "" if it is cut short.
  std::string payload(std::string_view cell, std::uint64_t size) const;

  RawFile file_;
  RawFile log_file_;
  WriteAheadLog log_;
  std::uint32_t pages_in_file_;
};

}  // namespace edge::store
