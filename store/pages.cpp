#include "store/pages.h"

#include <algorithm>
#include <array>
#include <optional>

#include "store/format.h"
#include "store/words.h"

// The layouts and the constants are those of https://sqlite.org/fileformat.html.
namespace edge::store {
namespace {

constexpr char kTableLeaf = 0x0D;
constexpr std::size_t kLeafHeaderBytes = 8;
constexpr std::size_t kOverflowBytes = kPageBytes - 4;
constexpr std::size_t kMostLocalBytes = kPageBytes - 35;
constexpr std::size_t kLeastLocalBytes = ((kPageBytes - 12) * 32 / 255) - 23;

/// Takes it off the front of `bytes`.
std::uint64_t takeVarint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (int count = 1; !bytes.empty(); ++count) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    if (count == 9) return value << 8 | byte;
    value = value << 7 | (byte & 0x7FU);
    if (byte < 0x80) break;
  }
  return value;
}

std::int64_t signedNumber(std::string_view bytes) {
  std::uint64_t value = static_cast<signed char>(bytes.front()) < 0 ? ~std::uint64_t{0} : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(value);
}

/// Nothing for a type that the store does not use, or a value that is cut short.
std::optional<Field> takeField(std::uint64_t type, std::string_view& body) {
  constexpr std::array<std::size_t, 7> kNumberBytes{0, 1, 2, 3, 4, 6, 8};
  if (type == 0) return Field();
  if (type == 8 || type == 9) return static_cast<std::int64_t>(type - 8);
  const bool is_number = type < kNumberBytes.size();
  if (!is_number && type < 12) return std::nullopt;
  const std::uint64_t size =
      is_number ? kNumberBytes.at(static_cast<std::size_t>(type)) : (type - 12) / 2;
  if (size > body.size()) return std::nullopt;
  const std::string_view bytes = body.substr(0, static_cast<std::size_t>(size));
  body.remove_prefix(bytes.size());
  if (is_number) return signedNumber(bytes);
  return type % 2 == 0 ? Field(Blob{bytes}) : Field(bytes);
}

/// None if it is no record.
std::vector<Field> fieldsOf(std::string_view record) {
  std::string_view types = record;
  const std::uint64_t header_bytes = takeVarint(types);
  if (header_bytes > record.size() || header_bytes < record.size() - types.size()) return {};
  std::string_view body = record.substr(static_cast<std::size_t>(header_bytes));
  types.remove_suffix(body.size());
  std::vector<Field> fields;
  while (!types.empty()) {
    const auto field = takeField(takeVarint(types), body);
    if (!field) return {};
    fields.push_back(*field);
  }
  return fields;
}

}  // namespace

Pages::Pages(const Address& address)
    : file_(address.file(), address.vfs),
      log_file_(address.log(), address.vfs),
      log_(WriteAheadLog::scan(address)),
      pages_in_file_(static_cast<std::uint32_t>((file_.size() + kPageBytes - 1) / kPageBytes)) {}

std::string Pages::read(std::uint32_t number) const {
  const auto logged = log_.pages.find(number);
  if (logged != log_.pages.end()) return log_file_.read(logged->second, kPageBytes);
  return file_.read((std::int64_t{number} - 1) * kPageBytes, kPageBytes);
}

std::vector<std::uint32_t> Pages::inUse() const {
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t number = 1; number <= pages_in_file_; ++number) numbers.push_back(number);
  for (const auto& [number, offset] : log_.pages) {
    if (number > pages_in_file_) numbers.push_back(number);
  }
  // A list that is older than the pages could name some that have been used again.
  if (log_.damage) return numbers;
  std::vector<std::uint32_t> free = freePages();
  std::ranges::sort(free);
  std::erase_if(numbers,
                [&](std::uint32_t page) { return std::ranges::binary_search(free, page); });
  return numbers;
}

std::vector<std::uint32_t> Pages::freePages() const {
  const std::string header = read(1);
  const std::uint32_t count = bigEndianAt(header, 36);
  if (count > pages_in_file_ + log_.pages.size()) return {};
  std::vector<std::uint32_t> free;
  for (std::uint32_t trunk = bigEndianAt(header, 32); trunk != 0 && free.size() <= count;) {
    const std::string page = read(trunk);
    const std::size_t leaves = bigEndianAt(page, 4);
    if (leaves > (kPageBytes - 8) / 4) return {};
    free.push_back(trunk);
    for (std::size_t leaf = 0; leaf < leaves; ++leaf)
      free.push_back(bigEndianAt(page, 8 + (4 * leaf)));
    trunk = bigEndianAt(page, 0);
  }
  if (free.size() != count) return {};
  return free;
}

void Pages::forEachRow(std::uint32_t number, const RowTaker& take) const {
  const std::string page = read(number);
  if (page.front() != kTableLeaf) return;
  const std::size_t cells =
      std::min<std::size_t>(bigEndianAt(page, 3, 2), (kPageBytes - kLeafHeaderBytes) / 2);
  for (std::size_t index = 0; index < cells; ++index) {
    const std::size_t offset = bigEndianAt(page, kLeafHeaderBytes + (2 * index), 2);
    if (offset >= page.size()) continue;
    std::string_view cell = std::string_view(page).substr(offset);
    const std::uint64_t size = takeVarint(cell);
    const auto rowid = static_cast<std::int64_t>(takeVarint(cell));
    const std::string record = payload(cell, size);
    if (std::vector<Field> fields = fieldsOf(record); !fields.empty()) take(rowid, fields);
  }
}

std::string Pages::payload(std::string_view cell, std::uint64_t size) const {
  if (size > static_cast<std::uint64_t>(file_.size() + log_file_.size())) return "";
  const auto whole = static_cast<std::size_t>(size);
  if (whole <= kMostLocalBytes) return std::string(cell.substr(0, whole));
  std::size_t local = kLeastLocalBytes + ((whole - kLeastLocalBytes) % kOverflowBytes);
  if (local > kMostLocalBytes) local = kLeastLocalBytes;
  if (local + 4 > cell.size()) return "";
  std::string bytes(cell.substr(0, local));
  for (std::uint32_t next = bigEndianAt(cell, local); bytes.size() < whole;) {
    if (next == 0) return "";
    const std::string page = read(next);
    next = bigEndianAt(page, 0);
    bytes.append(page, 4, whole - bytes.size());
  }
  return bytes;
}

}  // namespace edge::store
