#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/ids.h"

namespace edge {

/// A numbered antenna, input or output of a reader, written "dock:3".
struct Port {
  ReaderId reader{};
  std::uint16_t number = 0;

  auto operator<=>(const Port&) const = default;
};

/// Gives each reader that the site file or a recording names a dense id.
class ReaderNames {
 public:
  static constexpr std::size_t kMostReaders = 4096;

  /// Adds the name when it is new. Throws Error past kMostReaders.
  ReaderId intern(std::string_view name);

  std::optional<ReaderId> find(std::string_view name) const;
  const std::string& operator[](ReaderId reader) const { return names_[indexOf(reader)]; }
  std::size_t size() const { return names_.size(); }

  /// From now on port() refuses a reader that is not yet known, as it is a typing mistake.
  void closeToPorts() { closed_to_ports_ = true; }

  /// Parses "dock:3", interning the reader. Throws Error, without a location.
  Port port(std::string_view text);

  /// Parses "dock:3"; nothing when it is no port of a known reader.
  std::optional<Port> findPort(std::string_view text) const;

 private:
  std::deque<std::string> names_;
  std::map<std::string, ReaderId, std::less<>> ids_;
  bool closed_to_ports_ = false;
};

}  // namespace edge
