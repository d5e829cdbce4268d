#pragma once

#include <optional>
#include <string>
#include <vector>

#include "readers/json/field.h"
#include "readers/json/targets.h"

namespace edge::readers::json {

/// One `[[readers.NAME.map]]`: which messages it takes, and the events that it makes of them.
class Mapping {
 public:
  /// Throws Error.
  Mapping(const Setting& table, bool has_topics);

  /// Adds its events to `batch`, and drops those that are faulty. False if it was not concerned.
  bool apply(const Value& message, std::string_view topic, messages::Batch& batch) const;

  /// Throws Error unless its stream is declared, with fields that fit.
  void check(const Catalog& catalog) const;

 private:
  struct Condition {
    Pointer pointer;
    /// Any of them will do.
    std::vector<Value> values;
  };

  void readFields(bool has_topics);
  bool visit(const Scope& scope, std::size_t depth, messages::Batch& batch) const;
  bool accepts(const Scope& scope) const;
  /// False if an optional mapping found nothing. Throws Error.
  bool emit(const Scope& scope, messages::Batch& batch) const;
  bool isRequired(const MappedField& field) const;
  DeviceTime stampIn(const Scope& scope) const;
  /// Throws Error unless the mapping is optional.
  bool lack(const std::string& what) const;

  Setting table_;
  std::string stream_;
  /// Null for a declared stream.
  const Target* target_;
  std::string topic_filter_;
  std::vector<Pointer> each_;
  std::vector<Condition> conditions_;
  bool optional_ = false;
  std::vector<MappedField> fields_;
  std::optional<MappedField> time_;
};

}  // namespace edge::readers::json
