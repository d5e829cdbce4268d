#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace edge::readers::json {

/// Where a mapping stands in a message: at the message itself, or at an item of one of its `each`.
struct Scope {
  const Value& value;
  /// The item's name in its object, or its position in its list.
  Value key;
  const Scope* outer = nullptr;
  std::string_view topic;

  /// For a scope that is at least so deep.
  const Scope& out(std::size_t levels) const {
    return levels == 0 ? *this : outer->out(levels - 1);
  }
};

/// A JSON pointer (RFC 6901). Each `../` in front of it starts one scope further out.
class Pointer {
 public:
  /// For use inside `depth` levels of `each`. Throws Error, without a location.
  Pointer(std::string_view text, std::size_t depth);

  /// NULL if there is nothing there.
  const Value& find(const Scope& scope) const;
  bool leavesItem() const { return levels_out_ > 0; }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::size_t levels_out_ = 0;
  std::vector<std::string> steps_;
};

/// The levels of an MQTT topic or filter.
std::vector<std::string_view> levelsOf(std::string_view topic);

/// True if an MQTT filter, with its `+` and `#`, takes the topic.
bool topicMatches(std::string_view filter, std::string_view topic);

}  // namespace edge::readers::json
