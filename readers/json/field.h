#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/settings.h"
#include "readers/json/pointer.h"

namespace edge::readers::json {

/// Text, a number or a boolean of the site file.
Value constantOf(const Setting& setting);

/// One entry of a mapping's `fields`: where its value comes from, and what is done to it.
class MappedField {
 public:
  /// For use inside `depth` levels of `each`. Throws Error.
  MappedField(const Setting& setting, std::size_t depth, bool has_topics);

  const Setting& setting() const { return setting_; }
  const std::string& name() const { return setting_.name(); }

  /// What the message has for it, or NULL. Throws Error.
  Value find(const Scope& scope) const;
  /// Gives that its format and scale, or gives the default for NULL. Throws Error.
  Value refine(const Value& found) const;

  /// It does not depend on the message's content.
  bool isFixed() const { return !pointer_ && !key_; }
  /// A constant or a default, or NULL.
  const Value& fallback() const { return fallback_; }
  /// What refine() gives for a value that was found; Kind::kNull if that depends on the value.
  Kind kind() const;
  /// For a message: the pointer, if it has one.
  std::string origin() const { return pointer_ ? quote(pointer_->text()) : name(); }

 private:
  enum class Format { kAsItIs, kText, kNumber, kBase64, kEpochTime, kPatternTime };
  struct Zone;

  void readOrigin(std::size_t depth, bool has_topics);
  void readFormat();
  Value refineNumber(const Value& found) const;
  Value refineTime(const Value& found) const;

  Setting setting_;
  std::optional<Pointer> pointer_;
  /// From 1; or from -1 for the last; or 0.
  int topic_level_ = 0;
  /// How many scopes out.
  std::optional<std::size_t> key_;
  Value fallback_;

  Format format_ = Format::kAsItIs;
  /// For an epoch time, into microseconds.
  double scale_ = 1;
  double offset_ = 0;
  std::string pattern_;
  std::shared_ptr<const Zone> zone_;
};

}  // namespace edge::readers::json
