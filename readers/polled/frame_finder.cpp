#include "readers/polled/frame_finder.h"

namespace edge::readers::polled {

std::optional<std::size_t> Framing::find(ByteView bytes) const {
  for (std::size_t start = 0; start + header_bytes <= bytes.size(); ++start) {
    const ByteView rest = bytes.subspan(start);
    const std::size_t size = size_of(rest.first(header_bytes));
    if (size != 0 && size <= rest.size() && is_intact(rest.first(size))) return start;
  }
  return std::nullopt;
}

void FrameFinder::add(ByteView bytes) {
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(start_));
  start_ = 0;
  buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
}

std::optional<ByteView> FrameFinder::next(Time now) {
  const std::size_t noise_start = start_;
  std::optional<ByteView> frame;
  deadline_ = kNever;
  for (; start_ + framing_.header_bytes <= buffer_.size(); ++start_) {
    const ByteView rest = ByteView(buffer_).subspan(start_);
    const std::size_t size = framing_.size_of(rest.first(framing_.header_bytes));
    const Verdict verdict = judge(rest, size, now);
    if (verdict == Verdict::kFrame) frame = rest.first(size);
    if (verdict != Verdict::kNoise) break;
  }
  if (!frame && finished_) start_ = buffer_.size();
  if (start_ > noise_start) on_noise_(ByteView(buffer_).subspan(noise_start, start_ - noise_start));
  if (frame) {
    start_ += frame->size();
    patient_until_.reset();
  }
  return frame;
}

FrameFinder::Verdict FrameFinder::judge(ByteView rest, std::size_t size, Time now) {
  if (size > rest.size()) {
    if (staysPatient(now)) return Verdict::kUndecided;
    return finished_ || framing_.find(rest) ? Verdict::kNoise : Verdict::kUndecided;
  }
  if (size == 0 || !framing_.is_intact(rest.first(size))) return Verdict::kNoise;
  return framing_.has_weak_checksum ? judgeOverlap(rest, size, now) : Verdict::kFrame;
}

/// A frame was torn if another starts inside it and runs past its end. One that lies wholly inside
/// proves nothing, as anyone can write it into a tag.
FrameFinder::Verdict FrameFinder::judgeOverlap(ByteView rest, std::size_t size, Time now) {
  for (std::size_t at = 1; at < size && at + framing_.header_bytes <= rest.size(); ++at) {
    const std::size_t other = framing_.size_of(rest.subspan(at, framing_.header_bytes));
    if (at + other <= size) continue;
    if (at + other > rest.size()) {
      if (staysPatient(now)) return Verdict::kUndecided;
    } else if (framing_.is_intact(rest.subspan(at, other))) {
      return Verdict::kNoise;
    }
  }
  return Verdict::kFrame;
}

bool FrameFinder::staysPatient(Time now) {
  if (!patient_until_) patient_until_ = now + kPatience;
  if (finished_ || now >= *patient_until_) return false;
  deadline_ = *patient_until_;
  return true;
}

}  // namespace edge::readers::polled
