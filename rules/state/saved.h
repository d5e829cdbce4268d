#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/archive.h"
#include "core/event.h"

/// How state is saved. What a part of a rule writes is stored, so a change to it must raise
/// kRuleStateFormat: every rule then counts as changed, and the tables are still read.
///
/// Equal state must give equal bytes, so nothing is written in the order of a hash or an address.
namespace edge::rules {

inline constexpr std::uint32_t kRuleStateFormat = 1;

/// For fingerprints and checksums. It is the same on every platform, and must never change.
std::uint64_t digestOf(std::string_view bytes);

class StateWriter : public ArchiveWriter {
 public:
  /// A time near `present` takes few bytes.
  explicit StateWriter(Time present) : present_(present) {}

  void time(Time time) { (*this)(present_ - time); }
  /// Without its stream, whose number may be another's when it is read.
  void event(const Event& event);

 private:
  Time present_;
};

class StateReader : public ArchiveReader {
 public:
  /// `places` has today's id for each that the writer knew. It and `bytes` outlive the reader.
  StateReader(std::string_view bytes, Time present, std::span<const PlaceId> places)
      : ArchiveReader(bytes), present_(present), places_(places) {}

  Time time() { return present_ - next<Duration>(); }
  PlaceId place();
  /// Below `end`.
  std::size_t index(std::size_t end);

  /// For a span of `size` values. It lasts until the next values or event are read.
  std::span<const Value> values(std::size_t size);
  /// Its fields last as long.
  Event event(StreamId stream = {});
  Event event(StreamId stream, std::size_t width);

 private:
  Time present_;
  std::span<const PlaceId> places_;
  std::vector<Value> values_;
};

}  // namespace edge::rules
