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
/// have sent, and tells of the whole stretch once. A frame that is shorter than it claims ends
/// where the next one starts, and keeps the parameters that are whole.
class FrameSplitter {
 public:
  explicit FrameSplitter(DamageSink on_damage) : on_damage_(std::move(on_damage)) {}

  void add(ByteView bytes);

  /// Nothing when more bytes are needed.
  std::optional<Frame> next();

  /// No more bytes will come. next() goes on to give the whole parameters of a frame that is still
  /// open, and any frames that a wrong length hid inside it.
  void finish() { finished_ = true; }

  /// How many bytes of the stream came before `where`, which is in a frame's body or a Damage.
  std::uint64_t offsetOf(const std::uint8_t* where) const {
    return discarded_ + static_cast<std::uint64_t>(where - buffer_.data());
  }

 private:
  /// How far the first unread frame has been examined, so that no arrival repeats the work.
  struct OpenFrame {
    std::size_t last_parameter = 0;
    std::size_t next_parameter = kHeaderBytes;
    std::size_t searched = 1;
  };

  ByteView unread() const { return ByteView(buffer_).subspan(start_); }
  void pass(std::size_t count);
  void lose(const char* reason, std::string what);
  bool findFrame();
  /// Whether the open frame's parameters, and the header after it, fit its length so far.
  bool addsUp(std::size_t length);
  std::optional<std::size_t> findInnerFrame(std::size_t length);

  DamageSink on_damage_;
  std::vector<std::uint8_t> buffer_;
  std::size_t start_ = 0;
  std::uint64_t discarded_ = 0;
  OpenFrame open_;
  bool lost_ = false;
  bool finished_ = false;
};

}  // namespace edge::readers::llrp
