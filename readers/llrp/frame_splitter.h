#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "readers/llrp/cursor.h"

namespace edge::readers::llrp {

/// The largest frame in the LLRP Toolkit's test vectors has 1.4 MB.
inline constexpr std::size_t kMostFrameBytes = 2 << 20;

struct Frame {
  MessageType type;
  std::uint32_t id;
  /// Lasts until the next FrameSplitter::add().
  ByteView body;
};

/// Something that was thrown away.
struct Damage {
  /// The last part of its counter's name.
  const char* reason;
  const std::uint8_t* where;
  std::string what;
};
using DamageSink = std::function<void(const Damage&)>;

/// Cuts a stream into frames. After a bad header it looks for the next frame that a reader could
/// have sent, and tells of the whole stretch once.
class FrameSplitter {
 public:
  explicit FrameSplitter(DamageSink on_damage) : on_damage_(std::move(on_damage)) {}

  void add(ByteView bytes);

  /// Nothing when more bytes are needed.
  std::optional<Frame> next();

  /// No more bytes will come. A frame that is still open may have had a wrong length, so next()
  /// goes on to look for frames inside it.
  void finish() { finished_ = true; }

  /// How many bytes of the stream came before `where`, which is in a frame's body or a Damage.
  std::uint64_t offsetOf(const std::uint8_t* where) const {
    return discarded_ + static_cast<std::uint64_t>(where - buffer_.data());
  }

 private:
  ByteView unread() const { return ByteView(buffer_).subspan(start_); }
  void lose(const char* reason, std::string what);
  bool findFrame();

  DamageSink on_damage_;
  std::vector<std::uint8_t> buffer_;
  std::size_t start_ = 0;
  std::uint64_t discarded_ = 0;
  bool lost_ = false;
  bool finished_ = false;
};

}  // namespace edge::readers::llrp
