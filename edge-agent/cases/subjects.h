#pragma once

#include <compare>
#include <memory>
#include <string>
#include <vector>

#include "edge-agent/cases/node.h"
#include "edge-agent/cases/slot.h"
#include "edge-agent/config/site.h"
#include "edge-agent/pipeline/pipeline.h"

namespace edge::epcis {
class Identifiers;
struct Property;
}  // namespace edge::epcis

namespace edge::cases {

/// A source of results: a stream's rows, a rule's alerts or EPCIS events, or an output's changes.
struct Subject {
  enum class Type { kStream, kAlert, kEpcis, kOutput };

  Type type = Type::kStream;
  /// As the site spells it.
  std::string name;

  auto operator<=>(const Subject&) const = default;
  /// As a case names it: "alert shortage".
  std::string title() const;
};

/// What a site's cases can speak of, and the fields that each has. Whatever takes a node throws
/// Error, pointing at it, when the site has no such thing.
class Subjects {
 public:
  /// Both outlive it.
  Subjects(const Site& site, const Pipeline& pipeline);

  const Catalog& catalog() const { return pipeline_.catalog(); }

  Subject named(Subject::Type type, const Node& name) const;
  /// The fields of its results, or of the events that a case gives a stream.
  Slot fieldsOf(const Subject& subject) const;
  /// The columns of a table.
  Slot rowOf(const Node& table) const;

 private:
  std::vector<std::string> namesOf(Subject::Type type) const;
  Slot streamFields(StreamId stream) const;
  Slot builtInField(const Field& field) const;
  Slot alertFields(const std::string& rule) const;
  Slot eventFields(const std::string& rule) const;
  Slot eventField(const epcis::Property& property) const;
  std::function<bool(std::string_view)> extensionTest() const;

  const Site& site_;
  const Pipeline& pipeline_;
  /// In Digital Links, as two spellings of one thing have the same link but not always a URN.
  std::shared_ptr<const epcis::Identifiers> identifiers_;
};

}  // namespace edge::cases
