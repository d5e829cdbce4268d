#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "readers/link/conversation.h"

namespace edge::readers::polled {

using link::Bytes;
using link::ByteView;

/// How a family's frames are told from noise.
struct Framing {
  /// So many bytes give the size. No frame is shorter.
  std::size_t header_bytes;
  /// The size of the frame that begins with `header`, or zero if none can.
  std::size_t (*size_of)(ByteView header);
  bool (*is_intact)(ByteView frame);
  /// A torn frame, filled up by the start of the next, passes is_intact() too often to ignore.
  bool has_weak_checksum = false;

  /// Where the first whole, intact frame starts.
  std::optional<std::size_t> find(ByteView bytes) const;
};

/// Splits a stream into frames, trying each byte after noise as the start of the next.
///
/// Noise may claim a length that the device will not fill for a long time. A frame that is still
/// open after kPatience is therefore given up, but only for a whole one behind it, so that a slow
/// link alone loses nothing.
class FrameFinder {
 public:
  static constexpr Duration kPatience = 100ms;

  /// `on_noise` is told of each run of skipped bytes.
  FrameFinder(const Framing& framing, std::function<void(ByteView)> on_noise)
      : framing_(framing), on_noise_(std::move(on_noise)) {}

  void add(ByteView bytes);
  /// No more will come.
  void finish() { finished_ = true; }

  /// Valid until the next add(). Call it until it gives nothing, and again by deadline().
  std::optional<ByteView> next(Time now);
  Time deadline() const { return deadline_; }

 private:
  enum class Verdict { kNoise, kFrame, kUndecided };

  Verdict judge(ByteView rest, std::size_t size, Time now);
  Verdict judgeOverlap(ByteView rest, std::size_t size, Time now);
  /// False once the frame at start_ has been waited for long enough.
  bool staysPatient(Time now);

  Framing framing_;
  std::function<void(ByteView)> on_noise_;
  Bytes buffer_;
  std::size_t start_ = 0;
  bool finished_ = false;
  /// For the open frame at start_. It is kept while that is given up, for those inside it.
  std::optional<Time> patient_until_;
  Time deadline_ = kNever;
};

}  // namespace edge::readers::polled
