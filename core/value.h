#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/cell.h"
#include "core/epc/epc.h"
#include "core/time.h"

namespace edge {

struct Member;

/// One field of an event or a table row. It never changes, is sixteen bytes, and is cheap to copy.
/// Each accessor is only for a value of its own kind().
class Value {
 public:
  /// NULL.
  Value() = default;

  static Value ofBoolean(bool truth) { return {Kind::kBoolean, truth ? 1U : 0U}; }
  static Value ofInteger(std::int64_t number) {
    return {Kind::kInteger, static_cast<std::uint64_t>(number)};
  }
  static Value ofReal(double number) { return {Kind::kReal, std::bit_cast<std::uint64_t>(number)}; }
  static Value ofTime(Time time) {
    return {Kind::kTime, static_cast<std::uint64_t>(time.time_since_epoch().count())};
  }
  static Value ofDuration(Duration duration) {
    return {Kind::kDuration, static_cast<std::uint64_t>(duration.count())};
  }
  /// Allocates only for more than kShortText bytes.
  static Value ofText(std::string_view text);
  /// NULL for an empty Epc.
  static Value ofEpc(Epc epc) { return Value(std::move(epc.cell_)); }
  static Value ofList(std::vector<Value> items);
  static Value ofObject(std::vector<Member> members);

  Kind kind() const { return static_cast<Kind>(cell_.tag()); }
  bool isNull() const { return kind() == Kind::kNull; }
  /// True when its content lies outside its own sixteen bytes.
  bool isShared() const { return cell_.shared(); }

  /// False for NULL too.
  bool boolean() const { return cell_.low() != 0; }
  std::int64_t integer() const { return static_cast<std::int64_t>(cell_.low()); }
  double real() const { return std::bit_cast<double>(cell_.low()); }
  /// For an integer or a real.
  double number() const { return kind() == Kind::kReal ? real() : static_cast<double>(integer()); }
  Time time() const { return Time(duration()); }
  Duration duration() const { return Duration(integer()); }
  Epc epc() const { return Epc(cell_); }

  /// These views last only as long as this very object, not a copy of it.
  std::string_view text() const {
    if (cell_.shared()) return longText();
    return {cell_.bytes(), static_cast<std::size_t>(cell_.bytes()[kShortText])};
  }
  std::span<const Value> list() const;
  std::span<const Member> object() const;

  /// It implies ==, but not the reverse: an EPC has many spellings, and long text many addresses.
  bool hasSameBits(const Value& other) const {
    return ((cell_.low() ^ other.cell_.low()) | (cell_.high() ^ other.cell_.high())) == 0;
  }

  /// Sameness, as a key needs it: NULL equals NULL, and values of different kinds always differ.
  friend bool operator==(const Value& left, const Value& right) {
    if (left.hasSameBits(right)) return true;
    if (left.kind() != right.kind()) return false;
    if (left.cell_.shared() || right.cell_.shared()) return sameContent(left, right);
    if (left.kind() == Kind::kEpc) return left.epc() == right.epc();
    return left.kind() == Kind::kReal && left.real() == right.real();
  }

  /// Agrees with ==, is the same on every platform, and is well mixed.
  std::uint64_t hash() const {
    if (cell_.shared()) [[unlikely]] {
      return contentHash();
    }
    if (kind() == Kind::kEpc) return Epc::hashInPlace(cell_);
    if (kind() == Kind::kReal && real() == 0) return 0;
    return mixBits(cell_.low() + cell_.high() * 0x9E3779B97F4A7C15);
  }

  struct Hash {
    using is_avalanching = void;
    std::size_t operator()(const Value& value) const {
      return static_cast<std::size_t>(value.hash());
    }
  };

  static constexpr std::size_t kShortText = 14;

 private:
  Value(Kind kind, std::uint64_t word) : cell_(static_cast<std::uint8_t>(kind), word) {}
  explicit Value(Cell cell) : cell_(std::move(cell)) {}

  std::string_view longText() const;
  std::uint64_t contentHash() const;
  static bool sameContent(const Value& left, const Value& right);

  Cell cell_;
};

struct Member {
  std::string name;
  Value value;

  bool operator==(const Member&) const = default;
};

}  // namespace edge
