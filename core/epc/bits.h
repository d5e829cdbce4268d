#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "core/epc/epc.h"

namespace edge::epc {

/// The bits of a tag, most significant first. All bits past the last are zero.
class Bits {
 public:
  Bits() = default;

  /// The first `count` bits of `bytes`, or as many as there are and as fit.
  Bits(std::span<const std::uint8_t> bytes, std::size_t count)
      : size_(std::min({count, bytes.size() * 8, Epc::kMostBits})) {
    std::copy_n(bytes.begin(), (size_ + 7) / 8, bytes_.begin());
    if (size_ % 8 != 0) bytes_[size_ / 8] &= static_cast<std::uint8_t>(0xFF00 >> (size_ % 8));
  }

  std::size_t size() const { return size_; }
  std::span<const std::uint8_t> bytes() const { return {bytes_.data(), (size_ + 7) / 8}; }

  /// At most 64 bits.
  std::uint64_t read(std::size_t position, std::size_t count) const {
    std::uint64_t number = 0;
    while (count > 0) {
      const std::size_t taken = std::min(count, 8 - position % 8);
      const unsigned byte = position < size_ ? bytes_[position / 8] : 0U;
      number = number << taken | ((byte >> (8 - position % 8 - taken)) & ((1U << taken) - 1));
      position += taken;
      count -= taken;
    }
    return number;
  }

  /// The lowest `count` bits of `number`, at most 64. The total stays within Epc::kMostBits.
  void append(std::uint64_t number, std::size_t count) {
    while (count > 0) {
      const std::size_t taken = std::min(count, 8 - size_ % 8);
      count -= taken;
      const auto piece = static_cast<unsigned>(number >> count) & ((1U << taken) - 1);
      bytes_.at(size_ / 8) |= static_cast<std::uint8_t>(piece << (8 - size_ % 8 - taken));
      size_ += taken;
    }
  }

  void padTo(std::size_t size) { size_ = std::max(size_, size); }

 private:
  std::array<std::uint8_t, Epc::kMostBits / 8> bytes_{};
  std::size_t size_ = 0;
};

}  // namespace edge::epc
