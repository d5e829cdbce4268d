#include "transport/backlog.h"

#include <algorithm>

namespace edge::transport {
namespace {

constexpr std::int64_t kLongestStretch = 256;

}  // namespace

void Backlog::see(store::Sequence sequence, bool own) {
  if (sequence <= seen_up_to_) return;
  seen_up_to_ = sequence;
  if (stretches_.empty() || stretches_.back().seen == kLongestStretch) stretches_.emplace_back();
  Stretch& newest = stretches_.back();
  newest.last = sequence;
  ++newest.seen;
  newest.own += own ? 1 : 0;
  own_ += own ? 1 : 0;
}

void Backlog::advanceTo(store::Sequence position) {
  position_ = std::max(position_, position);
  seen_up_to_ = std::max(seen_up_to_, position_);
  while (!stretches_.empty()) {
    Stretch& oldest = stretches_.front();
    const std::int64_t left = std::clamp<std::int64_t>(oldest.last - position_, 0, oldest.own);
    own_ -= oldest.own - left;
    oldest.own = left;
    if (oldest.last > position_) return;
    stretches_.pop_front();
  }
}

std::uint64_t Backlog::count(store::Sequence last) const {
  return static_cast<std::uint64_t>(own_ + std::max<std::int64_t>(last - seen_up_to_, 0));
}

}  // namespace edge::transport
