#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

namespace edge {

static_assert(std::endian::native == std::endian::little, "Cell packs bytes into its two words");

/// Sixteen bytes that hold something small in place, or share something large that never changes.
/// Epc and Value are both one Cell, so the usual tag or field is copied without allocating.
///
/// The owner has all of low() and the lower 56 bits of high(), and names the content with a tag
/// below 128. Copies may go to other threads.
class Cell {
 public:
  /// The base of whatever does not fit in place.
  class Block {
   public:
    virtual ~Block() = default;

   private:
    friend class Cell;
    mutable std::atomic<std::uint32_t> owners_{1};
  };

  static constexpr int kTagShift = 56;

  Cell() = default;
  Cell(std::uint8_t tag, std::uint64_t low, std::uint64_t high = 0)
      : low_(low), high_(high | std::uint64_t{tag} << kTagShift) {}
  Cell(std::uint8_t tag, std::unique_ptr<const Block> block, std::uint64_t high = 0)
      : Cell(tag, reinterpret_cast<std::uintptr_t>(block.release()), high | kSharedBit) {}

  Cell(const Cell& other) : low_(other.low_), high_(other.high_) {
    if (shared()) [[unlikely]] {
      block().owners_.fetch_add(1, std::memory_order_relaxed);
    }
  }
  Cell(Cell&& other) noexcept
      : low_(std::exchange(other.low_, 0)), high_(std::exchange(other.high_, 0)) {}
  Cell& operator=(const Cell& other) {
    if (this != &other) *this = Cell(other);
    return *this;
  }
  Cell& operator=(Cell&& other) noexcept {
    // Ours goes last, as it may be what holds `other`.
    const std::uint64_t low = std::exchange(other.low_, 0);
    const std::uint64_t high = std::exchange(other.high_, 0);
    const Block* old = shared() ? &block() : nullptr;
    low_ = low;
    high_ = high;
    if (old != nullptr) [[unlikely]] {
      release(old);
    }
    return *this;
  }
  ~Cell() {
    if (shared()) [[unlikely]] {
      release(&block());
    }
  }

  std::uint8_t tag() const { return static_cast<std::uint8_t>((high_ & ~kSharedBit) >> kTagShift); }
  bool shared() const { return (high_ & kSharedBit) != 0; }
  std::uint64_t low() const { return low_; }
  /// With the tag and the shared flag in its top byte.
  std::uint64_t high() const { return high_; }

  /// The owner's fifteen bytes, low() first.
  const char* bytes() const { return reinterpret_cast<const char*>(this); }

  /// Only when shared().
  template <typename Derived = Block>
  const Derived& block() const {
    return static_cast<const Derived&>(
        *reinterpret_cast<Block*>(static_cast<std::uintptr_t>(low_)));
  }

 private:
  static constexpr std::uint64_t kSharedBit = std::uint64_t{1} << 63;

  static void release(const Block* block);

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

/// What a Value holds, and so the tag of its Cell. The numbers are stored, and must not change.
enum class Kind : std::uint8_t {
  kNull,
  kBoolean,
  kInteger,
  kReal,
  kTime,
  kDuration,
  kText,
  kEpc,
  kList,
  kObject,
};

}  // namespace edge
