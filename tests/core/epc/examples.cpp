#include "tests/core/epc/examples.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace edge::test {
namespace {

enum class Fill { kLeast, kGreatest, kRandom };

std::uint64_t tenTo(int power) { return power == 0 ? 1 : 10 * tenTo(power - 1); }

/// Each call adds one field, to the bits and to the URI.
class TagMaker {
 public:
  TagMaker(Random& random, Fill fill, int partition)
      : random_(random), fill_(fill), partition_(partition) {}

  /// The digits or characters that the company prefix leaves of `total`.
  int leftOf(int total) const { return total - (12 - partition_); }

  void begin(unsigned header, int filter_bits) {
    put(header, 8);
    if (filter_bits == 0) return;
    const std::uint64_t filter = pick((1U << filter_bits) - 1);
    put(filter, filter_bits);
    filter_ = std::to_string(filter) + ".";
  }

  /// Gives the bits that it leaves of `total_bits`.
  int prefix(int total_bits) {
    const int bits = std::vector{40, 37, 34, 30, 27, 24, 20}.at(partition_);
    put(partition_, 3);
    padded(bits, 12 - partition_);
    return total_bits - bits;
  }

  void key(int bits, int digits) { padded(prefix(bits), leftOf(digits)); }

  void padded(int bits, int digits) {
    const std::uint64_t value = pick(tenTo(digits) - 1);
    put(value, bits);
    fields_ += "." + std::to_string(tenTo(digits) + value).substr(1);
  }

  void number(int bits, int most_digits = 19) {
    const std::uint64_t value =
        pick(std::min((std::uint64_t{1} << bits) - 1, tenTo(most_digits) - 1));
    put(value, bits);
    fields_ += "." + std::to_string(value);
  }

  void numericString(int bits, int most_digits) {
    const int digits = 1 + static_cast<int>(pick(most_digits - 1));
    const std::uint64_t value = tenTo(digits) + pick(tenTo(digits) - 1);
    put(value, bits);
    fields_ += "." + std::to_string(value).substr(1);
  }

  void sevenBit(int bits, int longest) {
    const std::size_t end = bits_.size() + bits;
    const bool digits_only = random_.chance(0.3);
    letters(digits_only ? "0123456789" : "!\"%&'()*+,-./09:;<=>?AZ_az", 7, 1, longest);
    bits_.resize(end, '0');
  }

  void sixBit(std::string_view alphabet, int shortest, int longest) {
    letters(alphabet, 6, shortest, longest);
    put(0, 6);
  }

  void cage(int letter_bits) {
    const int length = 5 + static_cast<int>(pick(1));
    if (length == 5) put(' ', letter_bits);
    letters("09AHJNPZ", letter_bits, length, length);
  }

  ExampleTag finish(const std::string& name) {
    bits_.resize(name.ends_with("-96") ? 96 : (bits_.size() + 15) / 16 * 16, '0');
    std::string hex;
    for (std::size_t i = 0; i < bits_.size(); i += 4)
      hex += "0123456789ABCDEF"[std::stoi(bits_.substr(i, 4), nullptr, 2)];
    return {hex, "urn:epc:tag:" + name + ":" + filter_ + fields_.substr(1),
            "urn:epc:id:" + name.substr(0, name.find('-')) + ":" + fields_.substr(1)};
  }

 private:
  /// Random values are of every length, not nearly all of the longest.
  std::uint64_t pick(std::uint64_t greatest) {
    if (fill_ != Fill::kRandom) return fill_ == Fill::kLeast ? 0 : greatest;
    const std::uint64_t value = random_.next() % (greatest + 1);
    return random_.chance(0.5) ? value : value >> random_.below(48);
  }

  void put(std::uint64_t value, int bits) {
    while (bits-- > 0) bits_ += (value >> bits & 1) != 0 ? '1' : '0';
  }

  void letters(std::string_view alphabet, int letter_bits, int shortest, int longest) {
    fields_ += '.';
    for (std::uint64_t count = shortest + pick(longest - shortest); count > 0; --count) {
      const char letter = alphabet[random_.below(alphabet.size())];
      put(letter, letter_bits);
      const bool escaped = std::string_view("\"#%&/<>?").find(letter) != std::string_view::npos;
      fields_ += escaped ? fmt::format("%{:X}", int{letter}) : std::string(1, letter);
    }
  }

  Random& random_;
  Fill fill_;
  int partition_;
  std::string bits_;
  std::string filter_;
  std::string fields_;
};

struct Layout {
  std::string name;
  unsigned header;
  int filter_bits;
  std::function<void(TagMaker&)> fields;
};

// clang-format off
const std::vector<Layout> layouts = {
    {"sgtin-96", 0x30, 3, [](TagMaker& t) { t.key(44, 13); t.number(38); }},
    {"sgtin-198", 0x36, 3, [](TagMaker& t) { t.key(44, 13); t.sevenBit(140, 20); }},
    {"sscc-96", 0x31, 3, [](TagMaker& t) { t.key(58, 17); }},
    {"sgln-96", 0x32, 3, [](TagMaker& t) { t.key(41, 12); t.number(41); }},
    {"sgln-195", 0x39, 3, [](TagMaker& t) { t.key(41, 12); t.sevenBit(140, 20); }},
    {"grai-96", 0x33, 3, [](TagMaker& t) { t.key(44, 12); t.number(38); }},
    {"grai-170", 0x37, 3, [](TagMaker& t) { t.key(44, 12); t.sevenBit(112, 16); }},
    {"giai-96", 0x34, 3, [](TagMaker& t) { t.number(t.prefix(82)); }},
    {"giai-202", 0x38, 3, [](TagMaker& t) { t.sevenBit(t.prefix(188), t.leftOf(30)); }},
    {"gsrn-96", 0x2D, 3, [](TagMaker& t) { t.key(58, 17); }},
    {"gsrnp-96", 0x2E, 3, [](TagMaker& t) { t.key(58, 17); }},
    {"gdti-96", 0x2C, 3, [](TagMaker& t) { t.key(41, 12); t.number(41); }},
    {"gdti-113", 0x3A, 3, [](TagMaker& t) { t.key(41, 12); t.numericString(58, 17); }},
    {"gdti-174", 0x3E, 3, [](TagMaker& t) { t.key(41, 12); t.sevenBit(119, 17); }},
    {"cpi-96", 0x3C, 3, [](TagMaker& t) { t.number(t.prefix(51), t.leftOf(15)); t.number(31); }},
    {"cpi-var", 0x3D, 3,
     [](TagMaker& t) { t.prefix(0); t.sixBit("#-/09AZ", 1, t.leftOf(30)); t.number(40, 12); }},
    {"sgcn-96", 0x3F, 3, [](TagMaker& t) { t.key(41, 12); t.numericString(41, 12); }},
    {"itip-110", 0x40, 3,
     [](TagMaker& t) { t.key(44, 13); t.padded(7, 2); t.padded(7, 2); t.number(38); }},
    {"itip-212", 0x41, 3,
     [](TagMaker& t) { t.key(44, 13); t.padded(7, 2); t.padded(7, 2); t.sevenBit(140, 20); }},
    {"gid-96", 0x35, 0, [](TagMaker& t) { t.number(28); t.number(24); t.number(36); }},
    {"usdod-96", 0x2F, 4, [](TagMaker& t) { t.cage(8); t.number(36); }},
    {"adi-var", 0x3B, 6,
     [](TagMaker& t) { t.cage(6); t.sixBit("-/09AZ", 0, 32); t.sixBit("-/09AZ", 1, 30); }},
};
// clang-format on

}  // namespace

std::vector<ExampleTag> exampleTags(Random& random, int random_count) {
  std::vector<Fill> fills = {Fill::kLeast, Fill::kGreatest};
  fills.resize(fills.size() + random_count, Fill::kRandom);
  std::vector<ExampleTag> tags;
  for (const Layout& layout : layouts) {
    for (int partition = 0; partition < 7; ++partition) {
      for (const Fill fill : fills) {
        TagMaker maker(random, fill, partition);
        maker.begin(layout.header, layout.filter_bits);
        layout.fields(maker);
        tags.push_back(maker.finish(layout.name));
      }
    }
  }
  return tags;
}

}  // namespace edge::test
