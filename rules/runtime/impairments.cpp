#include "rules/runtime/impairments.h"

#include <map>
#include <string>

#include "core/text.h"

namespace edge::rules {
namespace {

/// A user's stream may have the name of a built-in one.
using StreamName = std::pair<bool, std::string>;
/// Until when each was down, and lossy.
using SavedImpairments = std::map<StreamName, std::pair<Time, Time>>;

StreamName savedNameOf(std::size_t index, const Catalog& catalog) {
  const auto stream = static_cast<StreamId>(index);
  return {catalog.isBuiltIn(stream), lowerCase(catalog[stream].name)};
}

}  // namespace

void Impairments::setDown(StreamId stream, bool down, Time now) {
  Time& until = down_until_[indexOf(stream)];
  if (down == (until == kNever)) return;
  until = down ? kNever : now;
  latest_ = down ? kNever : std::max(std::ranges::max(down_until_), std::ranges::max(lossy_until_));
}

void Impairments::setLossy(StreamId stream, Time until) {
  latest_ = std::max(latest_, until);
  for (std::vector<StreamId> left{stream}; !left.empty();) {
    const std::size_t next = indexOf(left.back());
    left.pop_back();
    if (lossy_until_[next] >= until) continue;
    lossy_until_[next] = until;
    left.insert(left.end(), program_.readers[next].begin(), program_.readers[next].end());
  }
}

void Impairments::adoptLossy(StreamId stream, const Impairments& other) {
  lossy_until_[indexOf(stream)] = kLongAgo;
  setLossy(stream, other.lossy_until_[indexOf(stream)]);
}

void Impairments::copyFrom(const Impairments& other) {
  down_until_ = other.down_until_;
  lossy_until_ = other.lossy_until_;
  latest_ = other.latest_;
}

bool Impairments::searchSince(StreamId stream, Time time) const {
  return lossy_until_[indexOf(stream)] > time ||
         std::ranges::any_of(program_.feeds[indexOf(stream)],
                             [&](StreamId feed) { return down_until_[indexOf(feed)] > time; });
}

void Impairments::save(ArchiveWriter& out, const Catalog& catalog) const {
  SavedImpairments saved;
  for (std::size_t stream = 0; stream < down_until_.size(); ++stream) {
    if (down_until_[stream] == kLongAgo && lossy_until_[stream] == kLongAgo) continue;
    saved[savedNameOf(stream, catalog)] = {down_until_[stream], lossy_until_[stream]};
  }
  out(saved);
}

void Impairments::restore(ArchiveReader& in, const Catalog& catalog) {
  const auto saved = in.next<SavedImpairments>();
  for (std::size_t stream = 0; stream < down_until_.size(); ++stream) {
    const auto found = saved.find(savedNameOf(stream, catalog));
    if (found == saved.end()) continue;
    down_until_[stream] = found->second.first;
    latest_ = std::max(latest_, down_until_[stream]);
    setLossy(static_cast<StreamId>(stream), found->second.second);
  }
}

}  // namespace edge::rules
