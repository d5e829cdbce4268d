#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "transport/epcis/given.h"
#include "transport/epcis/vocabulary.h"

/// The structure of EPCIS 2.0 events, as data. One Writer follows it, both to check a rule when it
/// is loaded and to build its events.
namespace edge::epcis {

/// What a property holds.
enum class Form {
  kEpc,
  kChild,   ///< An EPC, left out when it is the parent.
  kParent,  ///< As kThing.
  kThing,   ///< An EPC in any spelling, or another URI.
  kPlace,   ///< As kThing, or the name of a zone or portal.
  kClass,
  kUri,
  kWord,
  kTime,
  kOffset,
  kNumber,
  kUnit,  ///< Left out when its object has no number.
  kBoolean,
  kText,
  kHex,
  kObject,
  kExtension,  ///< Any value.
};

struct Shape;

struct Property {
  enum class Count { kOne, kList, kOneOrList };

  std::string_view name;
  Form form = Form::kExtension;
  Count count = Count::kOne;
  bool required = false;
  /// For Form::kWord.
  const Vocabulary* words = nullptr;
  /// For Form::kObject.
  const Shape* shape = nullptr;
};

/// NULL, an empty list and an empty object are all absent. kUnknown occurs only while loading.
enum class Presence { kAbsent, kUnknown, kPresent };

/// The members of one object, once each has been checked by itself.
class Members {
 public:
  static constexpr std::size_t kMost = 24;

  struct Slot {
    const Given* given = nullptr;
    Presence presence = Presence::kAbsent;
  };

  explicit Members(const Shape& shape) : shape_(shape) {}

  /// In the order of the shape's properties.
  Slot& operator[](std::size_t position) { return slots_.at(position); }
  /// An absent one for a name that the shape does not have.
  const Slot& named(std::string_view name) const;

  /// These are true only when it is certain.
  bool lacks(std::string_view name) const { return named(name).presence == Presence::kAbsent; }
  bool actionIs(std::string_view action) const;
  bool actionIsNot(std::string_view action) const;

  /// Null unless it is known and present.
  const Value* valueOf(std::string_view name) const;

 private:
  const Shape& shape_;
  std::array<Slot, kMost> slots_;
};

/// What is wrong between an object's members, and the member to point at.
struct Objection {
  std::string_view member;
  std::string message;
};

struct Shape {
  std::string_view name;
  /// In the order they are written.
  std::span<const Property> properties;
  bool takes_extensions = false;
  /// A value that is no object stands for the first property.
  bool has_shorthand = false;
  std::optional<Objection> (*check)(const Members& members) = nullptr;

  /// The position of a property, whatever its case.
  std::optional<std::size_t> find(std::string_view property) const;
};

/// The five types of event.
std::span<const Shape> eventShapes();

}  // namespace edge::epcis
