#include "core/epc/epc.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/error.h"
#include "core/text.h"

namespace edge {
namespace {

constexpr auto kEpcTag = static_cast<std::uint8_t>(Kind::kEpc);

struct LongBits : Cell::Block {
  std::vector<std::uint8_t> bytes;
};

}  // namespace

Epc Epc::fromBits(std::span<const std::uint8_t> bytes, std::size_t bit_count) {
  std::array<std::uint8_t, kMostBits / 8> copy{};
  const std::size_t size = (bit_count + 7) / 8;
  std::copy_n(bytes.begin(), size, copy.begin());
  if (bit_count % 8 != 0) copy.at(size - 1) &= static_cast<std::uint8_t>(0xFF00 >> (bit_count % 8));
  if (bit_count > 96) {
    auto block = std::make_unique<LongBits>();
    block->bytes.assign(copy.begin(), copy.begin() + static_cast<std::ptrdiff_t>(size));
    return Epc(Cell(kEpcTag, std::move(block), bit_count));
  }
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), copy.data(), 12);
  return Epc(Cell(kEpcTag, words[0], words[1] | std::uint64_t{bit_count} << 32));
}

Epc Epc::parse(std::string_view text) {
  const auto bytes = fromHex(text);
  if (!bytes || bytes->empty() || bytes->size() * 8 > kMostBits) {
    throw Error(fmt::format("{} is not an EPC", quote(text)));
  }
  return fromBytes(*bytes);
}

std::size_t Epc::bitCount() const {
  return cell_.shared() ? cell_.high() & 0xFFFF : (cell_.high() >> 32) & 0xFF;
}

std::vector<std::uint8_t> Epc::bytes() const {
  if (cell_.shared()) return cell_.block<LongBits>().bytes;
  return {cell_.bytes(), cell_.bytes() + (bitCount() + 7) / 8};
}

std::optional<std::string> Epc::hex() const { return toHex(bytes()); }
std::optional<std::string> Epc::tagUri() const { return uri(); }
std::optional<std::string> Epc::uri() const {
  return fmt::format("urn:epc:raw:{}.x{}", bitCount(), text());
}
std::optional<std::string> Epc::digitalLink() const { return std::nullopt; }
std::string Epc::text() const { return toHex(bytes()); }

int Epc::compare(const Epc& left, const Epc& right) { return left.uri()->compare(*right.uri()); }

std::uint64_t Epc::sharedHash() const {
  std::uint64_t hash = 0;
  for (const auto byte : cell_.block<LongBits>().bytes) hash = mixBits(hash + byte);
  return hash;
}

}  // namespace edge
