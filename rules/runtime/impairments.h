#pragma once

#include <algorithm>
#include <vector>

#include "core/archive.h"
#include "core/catalog.h"
#include "rules/plan/plan.h"

namespace edge::rules {

/// When each stream may last have been missing events: because a source of it was down, or because
/// a rule on the way to it dropped state.
class Impairments {
 public:
  explicit Impairments(const plan::Program& program)
      : program_(program), down_until_(program.feeds.size(), kLongAgo), lossy_until_(down_until_) {}

  void setDown(StreamId stream, bool down, Time now);

  /// For a rule's stream, and all that are made from it.
  void setLossy(StreamId stream, Time until);
  /// Takes what another engine of the same rules knows of a rule's stream.
  void adoptLossy(StreamId stream, const Impairments& other);

  void copyFrom(const Impairments& other);

  /// Whether it is impaired, or was at some moment after `time`.
  bool since(StreamId stream, Time time) const {
    return time < latest_ && searchSince(stream, std::max(time, kLongAgo));
  }

  /// Streams go by their names.
  void save(ArchiveWriter& out, const Catalog& catalog) const;
  void restore(ArchiveReader& in, const Catalog& catalog);

 private:
  bool searchSince(StreamId stream, Time time) const;

  const plan::Program& program_;
  /// By stream.
  std::vector<Time> down_until_;
  std::vector<Time> lossy_until_;
  /// None of those is later.
  Time latest_ = kLongAgo;
};

}  // namespace edge::rules
