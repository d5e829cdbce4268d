#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/epc/bits.h"

namespace edge::epc {

/// The ways in which a '+' tag holds a value, or one piece of it.
enum class PlusCoding : std::uint8_t {
  kNone,
  kNibbles,    ///< So many digits, of four bits each.
  kNumber,     ///< So many digits, as one binary number.
  kDigits,     ///< A count of at most so many, then a kNumber.
  kText,       ///< An alphabet, a count of at most so many, then the characters.
  kDelimited,  ///< Digits of four bits each, then an end mark or a kText.
  kDate,
  kDateAndTime,
  kDateOrRange,
  kTimeOfAnyPrecision,
  kCountry,
  kFlag,
  kMinus,
  kSequence,
};

struct PlusField {
  PlusCoding coding = PlusCoding::kNone;
  std::uint8_t length = 0;
};

/// Reads the values of a '+' tag in turn. Once valid() is false, they mean nothing.
class PlusReader {
 public:
  explicit PlusReader(const Bits& bits) : bits_(bits) {}

  bool valid() const { return valid_ && position_ <= bits_.size(); }
  /// True when nothing but zeros follows, up to the end of the 16-bit word or of the tag.
  bool wordEndsBlank() const;
  bool restIsBlank() const;

  /// At most 64 bits.
  std::uint64_t number(std::size_t count);
  std::string read(PlusField field);
  /// Three letters to sixteen bits.
  std::string code40(std::size_t length);

 private:
  std::string letters(std::size_t length, std::size_t bits_each, std::string_view alphabet);
  std::string nibbles(std::size_t length) { return letters(length, 4, "0123456789"); }
  std::string binaryDigits(std::size_t length);
  std::size_t countUpTo(std::size_t most);
  std::string text(std::size_t most);
  std::string delimited(std::size_t most);
  /// So many of year, month, day, hour, minute and second.
  std::string moment(std::size_t fields);

  const Bits& bits_;
  std::size_t position_ = 0;
  bool valid_ = true;
};

}  // namespace edge::epc
