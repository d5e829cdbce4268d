#include "rules/state/saved.h"

#include <cstring>

namespace edge::rules {

std::uint64_t digestOf(std::string_view bytes) {
  std::uint64_t digest = bytes.size();
  const auto mix_in = [&digest](const char* from, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, from, size);
    // Each step can be undone, so a change within one word always shows.
    digest = (digest ^ word) * 0x9E3779B97F4A7C15;
    digest ^= digest >> 29;
  };
  for (; bytes.size() >= sizeof digest; bytes.remove_prefix(sizeof digest)) {
    mix_in(bytes.data(), sizeof digest);
  }
  if (!bytes.empty()) mix_in(bytes.data(), bytes.size());
  return digest;
}

void StateWriter::event(const Event& event) {
  (*this)(event.place, event.uncertain);
  time(event.time);
  (*this)(event.time - event.start, event.time - event.end, event.fields);
}

PlaceId StateReader::place() {
  const std::size_t saved = indexOf(next<PlaceId>());
  return saved < places_.size() ? places_[saved] : PlaceId::kNowhere;
}

std::size_t StateReader::index(std::size_t end) {
  const auto saved = next<std::uint64_t>();
  if (saved >= end) failAsDamaged();
  return static_cast<std::size_t>(saved);
}

std::span<const Value> StateReader::values(std::size_t size) {
  (*this)(values_);
  if (values_.size() != size) failAsDamaged();
  return values_;
}

Event StateReader::event(StreamId stream) {
  Event event{stream, place(), next<bool>(), time()};
  event.start = event.time - next<Duration>();
  event.end = event.time - next<Duration>();
  (*this)(values_);
  event.fields = values_;
  return event;
}

Event StateReader::event(StreamId stream, std::size_t width) {
  const Event read = event(stream);
  if (read.fields.size() != width) failAsDamaged();
  return read;
}

}  // namespace edge::rules
