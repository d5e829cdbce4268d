#include "core/epc/binary.h"

#include <fmt/core.h>

#include "core/epc/plus.h"
#include "core/error.h"

namespace edge::epc {
namespace {

constexpr std::size_t kHeaderBits = 8;
constexpr std::size_t kPartitionBits = 3;
constexpr std::size_t kWordBits = 16;
constexpr std::size_t kCageLength = 6;

/// A part's place on the tag. `digits` counts only for Coding::kPadded.
struct Slot {
  Coding coding;
  std::size_t bits;
  std::size_t digits;
};

/// For a key with a company prefix this is the slot of the reference, which gets what is left.
Slot slotOf(const Identifier& identifier, std::size_t part) {
  const BitField& field = identifier.spelling.encoding->fields.at(part);
  Slot slot{field.coding, field.bits, identifier.scheme->parts.at(part).longest};
  if (part == 0 && identifier.scheme->hasPrefix()) {
    const std::size_t prefix_length = identifier.spelling.prefix_length;
    if (slot.bits > 0) slot.bits -= kPrefixBits.at(kLongestPrefix - prefix_length);
    slot.digits -= prefix_length;
  }
  return slot;
}

bool exceedsField(const Identifier& identifier, std::size_t part) {
  const std::size_t longest = identifier.spelling.encoding->fields.at(part).longest;
  return longest > 0 && identifier.parts.at(part).size() > longest;
}

char fromSixBits(std::uint64_t code) { return static_cast<char>(code < 32 ? code + 64 : code); }

class FieldReader {
 public:
  explicit FieldReader(const Bits& bits) : bits_(bits) {}

  std::uint64_t number(std::size_t count) {
    position_ += count;
    return bits_.read(position_ - count, count);
  }

  std::string text(const Slot& slot) {
    switch (slot.coding) {
      case Coding::kNumber:
        return toDigits(number(slot.bits));
      case Coding::kPadded: {
        std::string digits = toDigits(number(slot.bits), slot.digits);
        valid_ &= digits.size() == slot.digits;
        return digits;
      }
      case Coding::kAfterOne: {
        const std::string digits = toDigits(number(slot.bits));
        valid_ &= digits.front() == '1';
        return digits.substr(1);
      }
      case Coding::kSevenBit:
        return sevenBitText(slot.bits);
      case Coding::kSixBit:
        return sixBitText();
      case Coding::kCageBytes:
      case Coding::kCageSixBit:
        break;
    }
    return cageCode(slot.bits / kCageLength);
  }

  /// What no field has used of the encoding's `size` bits is reserved.
  bool endsWell(std::size_t size) {
    if (position_ < size && number(size - position_) != 0) return false;
    return valid_ && position_ <= bits_.size();
  }

 private:
  /// A zero amid the characters stays, and no alphabet allows it.
  std::string sevenBitText(std::size_t size) {
    std::string letters;
    for (std::size_t i = 0; i < size / 7; ++i) letters += static_cast<char>(number(7));
    valid_ &= number(size % 7) == 0;
    letters.erase(letters.find_last_not_of('\0') + 1);
    return letters;
  }

  std::string sixBitText() {
    std::string letters;
    while (const std::uint64_t code = number(6)) letters += fromSixBits(code);
    return letters;
  }

  std::string cageCode(std::size_t letter_bits) {
    std::string letters;
    for (std::size_t i = 0; i < kCageLength; ++i) {
      const std::uint64_t code = number(letter_bits);
      letters += letter_bits == 6 ? fromSixBits(code) : static_cast<char>(code);
    }
    return letters.substr(letters.front() == ' ' ? 1 : 0);
  }

  const Bits& bits_;
  std::size_t position_ = 0;
  bool valid_ = true;
};

bool appendNumber(Bits& bits, std::optional<std::uint64_t> number, std::size_t count) {
  if (!number || *number >> count != 0) return false;
  bits.append(*number, count);
  return true;
}

void appendLetters(Bits& bits, std::string_view letters, std::size_t letter_bits) {
  for (const char letter : letters) bits.append(static_cast<unsigned char>(letter), letter_bits);
}

/// False when the slot cannot hold the text.
bool appendField(Bits& bits, const Slot& slot, const std::string& text) {
  const std::size_t end = bits.size() + slot.bits;
  switch (slot.coding) {
    case Coding::kNumber:
      return appendNumber(bits, toInteger(text), slot.bits);
    case Coding::kPadded:
      return appendNumber(bits, valueOfDigits(text), slot.bits);
    case Coding::kAfterOne:
      return appendNumber(bits, toInteger("1" + text), slot.bits);
    case Coding::kSevenBit:
      appendLetters(bits, text, 7);
      bits.padTo(end);
      break;
    case Coding::kSixBit:
      appendLetters(bits, text, 6);
      bits.append(0, 6);
      break;
    case Coding::kCageBytes:
    case Coding::kCageSixBit:
      appendLetters(bits, text.size() < kCageLength ? " " + text : text, slot.bits / kCageLength);
      break;
  }
  return true;
}

[[noreturn]] void refuseField(const Identifier& identifier, std::size_t part, const Slot& slot) {
  const Encoding& encoding = *identifier.spelling.encoding;
  const bool is_reference = part == 0 && identifier.scheme->hasPrefix();
  std::uint64_t largest = (std::uint64_t{1} << slot.bits) - 1;
  if (const std::size_t longest = encoding.fields.at(part).longest; longest > 0) {
    largest = kPowersOfTen.at(longest - identifier.spelling.prefix_length) - 1;
  }
  throw Error(fmt::format("in {} the {} must be {}", encoding.name,
                          is_reference ? "reference" : identifier.scheme->parts.at(part).name,
                          slot.coding == Coding::kAfterOne
                              ? "digits"
                              : fmt::format("a number up to {} with no leading zero", largest)));
}

}  // namespace

std::optional<Identifier> decode(const Bits& bits) {
  if (auto plus = decodePlus(bits)) return std::move(plus->identifier);
  FieldReader reader(bits);
  const Encoding* encoding = encodingOf(reader.number(kHeaderBits));
  if (encoding == nullptr || bits.size() < encoding->bits) return std::nullopt;
  Identifier identifier{.scheme = &schemeOf(encoding->scheme)};
  identifier.spelling = {encoding, static_cast<std::size_t>(reader.number(encoding->filter_bits))};
  std::size_t part = 0;
  if (identifier.scheme->hasPrefix()) {
    const auto partition = static_cast<std::size_t>(reader.number(kPartitionBits));
    if (partition >= kPrefixBits.size()) return std::nullopt;
    const std::size_t length = identifier.spelling.prefix_length = kLongestPrefix - partition;
    const std::string prefix = reader.text({Coding::kPadded, kPrefixBits.at(partition), length});
    identifier.setKey(prefix, reader.text(slotOf(identifier, part++)));
  }
  for (; part < identifier.scheme->part_count; ++part) {
    identifier.parts.at(part) = reader.text(slotOf(identifier, part));
  }
  if (!reader.endsWell(encoding->bits) || exceedsField(identifier, 0) ||
      !identifier.fault().empty()) {
    return std::nullopt;
  }
  return identifier;
}

Bits encode(const Identifier& identifier) {
  const Spelling& spelling = identifier.spelling;
  Bits bits;
  bits.append(spelling.encoding->header, kHeaderBits);
  bits.append(spelling.filter, spelling.encoding->filter_bits);
  for (std::size_t part = 0; part < identifier.scheme->part_count; ++part) {
    const bool has_prefix = part == 0 && identifier.scheme->hasPrefix();
    if (has_prefix) {
      const std::size_t partition = kLongestPrefix - spelling.prefix_length;
      bits.append(partition, kPartitionBits);
      bits.append(valueOfDigits(identifier.companyPrefix()), kPrefixBits.at(partition));
    }
    const Slot slot = slotOf(identifier, part);
    if (exceedsField(identifier, part) ||
        !appendField(bits, slot, has_prefix ? identifier.reference() : identifier.parts.at(part))) {
      refuseField(identifier, part, slot);
    }
  }
  const std::size_t size = std::max(bits.size(), spelling.encoding->bits);
  bits.padTo((size + kWordBits - 1) / kWordBits * kWordBits);
  return bits;
}

}  // namespace edge::epc
