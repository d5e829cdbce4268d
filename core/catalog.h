#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ids.h"
#include "core/schema.h"

namespace edge {

/// The built-in streams. core/catalog.cpp lists their fields.
namespace stream {
inline constexpr StreamId kRead{0};
inline constexpr StreamId kInput{1};
inline constexpr StreamId kReading{2};
inline constexpr StreamId kHealth{3};
inline constexpr StreamId kArrival{4};
inline constexpr StreamId kDeparture{5};
inline constexpr StreamId kSighting{6};
inline constexpr StreamId kPass{7};
inline constexpr StreamId kLoad{8};
inline constexpr StreamId kSample{9};
inline constexpr StreamId kEvidence{10};
}  // namespace stream

/// Every stream of a site: the built-in ones, then those that its rules declare or produce.
class Catalog {
 public:
  Catalog();

  /// The new stream takes over its name, so a user's name hides a built-in one.
  StreamId add(Schema schema);

  /// Whatever the name's case.
  std::optional<StreamId> find(std::string_view name) const;

  /// Lives as long as the catalog.
  const Schema& operator[](StreamId stream) const { return schemas_[indexOf(stream)]; }

  std::size_t size() const { return schemas_.size(); }
  bool isBuiltIn(StreamId stream) const { return indexOf(stream) < built_in_count_; }
  std::vector<std::string> names() const;

 private:
  std::deque<Schema> schemas_;
  std::map<std::string, StreamId> by_lower_name_;
  std::size_t built_in_count_ = 0;
};

}  // namespace edge
