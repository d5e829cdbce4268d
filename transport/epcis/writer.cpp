#include "transport/epcis/writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "transport/epcis/scalars.h"

namespace edge::epcis {
namespace {

/// Enough for an event about a few tags, so that most bodies never grow.
constexpr std::size_t kUsualBodySize = 512;

constexpr Property kAnyValue;

/// The way from the event down to one of its parts. It becomes text only for a fault.
struct Path {
  const Path* parent = nullptr;
  /// "" for an item of a list.
  std::string_view name;
  std::size_t index = 0;
  const EmitArgument* written = nullptr;

  Path to(const Given& part, std::string_view part_name, std::size_t part_index = 0) const {
    return {this, part_name, part_index, part.written != nullptr ? part.written : written};
  }

  std::string text() const {
    if (parent == nullptr) return {};
    const std::string before = parent->text();
    if (name.empty()) return fmt::format("{}[{}]", before, index + 1);
    return fmt::format("{}{}{}", before, before.empty() ? "" : ".", name);
  }
};

std::string unknownName(const Shape& shape, std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(shape.properties.size());
  for (const Property& property : shape.properties) names.push_back(property.name);
  std::string hint = didYouMean(name, names);
  if (hint.empty() && !names.empty()) hint = fmt::format("; it takes {}", fmt::join(names, ", "));
  if (!hint.ends_with('?') && shape.takes_extensions)
    hint += "; an extension has a prefix, as in \"acme:shift\"";
  return fmt::format("{} has no {}{}", shape.name, quote(name), hint);
}

/// Each write function appends JSON and tells whether there was anything to write. If not, its
/// caller takes back what was appended. A fault is thrown as an Error, and caught by the nearest
/// member or item, so that the rest of the event is still written.
class Writer {
 public:
  explicit Writer(const Dialect& dialect) : dialect_(dialect) { out_.reserve(kUsualBodySize); }

  Draft writeEvent(const Shape& shape, std::span<const Given> arguments) && {
    appendQuoted(out_ += R"({"type":)", shape.name);
    writeMembers(shape, arguments, Path());
    out_ += '}';
    return std::move(draft_);
  }

 private:
  void noteFault(const Path& path, const EmitArgument* at, std::string_view message) {
    if (!draft_.fault.empty()) return;
    const std::string place = path.text();
    draft_.fault = fmt::format("{}{}{}", place, place.empty() ? "" : ": ", message);
    draft_.fault_at = at != nullptr ? at : path.written;
  }

  /// Runs `write` after a comma, if one is needed.
  template <typename Write>
  Presence writeEntry(const Path& path, const Write& write) {
    const std::size_t start = out_.size();
    if (out_.back() != '{' && out_.back() != '[') out_ += ',';
    Presence presence = Presence::kAbsent;
    try {
      presence = write();
    } catch (const Error& error) {
      noteFault(path, nullptr, error.what());
    }
    if (presence != Presence::kPresent) out_.resize(start);
    return presence;
  }

  Presence writeMembers(const Shape& shape, std::span<const Given> given, const Path& path) {
    Members members(shape);
    std::vector<const Given*> extensions;
    for (const Given& member : given) {
      if (const auto position = shape.find(member.name)) {
        if (members[*position].given != nullptr)
          noteFault(path, member.written, quote(member.name) + " is given twice");
        members[*position].given = &member;
      } else if (shape.takes_extensions && member.name.find(':') != std::string_view::npos) {
        extensions.push_back(&member);
      } else {
        noteFault(path, member.written, unknownName(shape, member.name));
      }
    }
    const Presence presence = writeProperties(shape, members, path);
    checkTogether(shape, members, path);
    return std::max(presence, writeExtensions(extensions, path));
  }

  Presence writeProperties(const Shape& shape, Members& members, const Path& path) {
    Presence any = Presence::kAbsent;
    bool has_number = false;
    for (std::size_t i = 0; i < shape.properties.size(); ++i) {
      const Property& property = shape.properties[i];
      const Given* given = members[i].given;
      if (given == nullptr) continue;
      const Path inner = path.to(*given, property.name);
      members[i].presence = writeEntry(inner, [&] {
        appendQuoted(out_, property.name);
        out_ += ':';
        const Presence presence = writeProperty(property, *given, inner);
        return property.form == Form::kUnit && !has_number ? Presence::kAbsent : presence;
      });
      has_number |= property.form == Form::kNumber && members[i].presence != Presence::kAbsent;
      any = std::max(any, members[i].presence);
    }
    return any;
  }

  void checkTogether(const Shape& shape, Members& members, const Path& path) {
    const auto written = [](const Members::Slot& slot) {
      return slot.given != nullptr ? slot.given->written : nullptr;
    };
    for (std::size_t i = 0; i < shape.properties.size(); ++i) {
      if (shape.properties[i].required && members[i].presence == Presence::kAbsent) {
        noteFault(path, written(members[i]),
                  fmt::format("{} needs {}", shape.name, quote(shape.properties[i].name)));
      }
    }
    if (shape.check == nullptr) return;
    if (const auto objection = shape.check(members)) {
      noteFault(path, written(members.named(objection->member)), objection->message);
    }
  }

  /// Inside an extension, a name needs no prefix.
  Presence writeExtensions(std::span<const Given* const> members, const Path& path) {
    Presence any = Presence::kAbsent;
    std::unordered_set<std::string> names;
    for (const Given* member : members) {
      std::string name(member->name);
      auto used = draft_.namespaces;
      try {
        if (!isLocalName(name)) name = dialect_.namespaces.qualify(name, used);
        if (!names.insert(name).second) throw Error(quote(name) + " is given twice");
      } catch (const Error& error) {
        noteFault(path, member->written, error.what());
        continue;
      }
      const Path inner = path.to(*member, name);
      const Presence presence = writeEntry(inner, [&] {
        appendQuoted(out_, name);
        out_ += ':';
        return writeOne(kAnyValue, *member, inner);
      });
      if (presence == Presence::kPresent) draft_.namespaces |= used;
      any = std::max(any, presence);
    }
    return any;
  }

  Presence writeProperty(const Property& property, const Given& given, const Path& path) {
    if (!given.ready.empty()) {
      out_ += given.ready;
      return Presence::kPresent;
    }
    const bool as_list = given.type().kind == Kind::kList
                             ? property.count != Property::Count::kOne
                             : property.count == Property::Count::kList;
    return as_list ? writeList(property, given, path) : writeOne(property, given, path);
  }

  Presence writeList(const Property& property, const Given& given, const Path& path) {
    const bool is_list = given.type().kind == Kind::kList;
    if (is_list && !given.hasParts()) {
      checkKind(property.form, given.type().item);
      return Presence::kUnknown;
    }
    const std::vector<Given> parts = is_list ? given.parts() : std::vector<Given>();
    const std::span<const Given> items = is_list ? std::span(parts) : std::span(&given, 1);
    // Two equal quantities or measurements are no repeat.
    const bool is_set = property.form == Form::kWord || property.form == Form::kUri;
    std::unordered_set<std::string> seen;
    if (!seen_epcs_.empty()) seen_epcs_.clear();
    Presence any = Presence::kAbsent;
    out_ += '[';
    for (std::size_t i = 0; i < items.size(); ++i) {
      const Path inner = is_list ? path.to(items[i], "", i) : path;
      any = std::max(any, writeEntry(inner, [&] {
                       const std::size_t start = out_.size();
                       const Presence presence = writeOne(property, items[i], inner);
                       const bool repeat = is_set && presence == Presence::kPresent &&
                                           !seen.insert(out_.substr(start)).second;
                       return repeat ? Presence::kAbsent : presence;
                     }));
    }
    out_ += ']';
    return any;
  }

  Presence writeOne(const Property& property, const Given& given, const Path& path) {
    if (given.isNull()) return Presence::kAbsent;
    const Kind kind = given.type().kind;
    if (property.form == Form::kExtension && kind == Kind::kList)
      return writeList(property, given, path);
    if (kind == Kind::kObject || property.form == Form::kObject)
      return writeObject(property, given, path);
    checkKind(property.form, kind);
    if (given.value == nullptr) return Presence::kUnknown;
    if (property.form == Form::kEpc || property.form == Form::kChild)
      return writeListedEpc(property.form, toEpc(*given.value));
    appendScalar(out_, property, *given.value, dialect_, draft_.namespaces);
    if (property.form == Form::kParent) {
      draft_.parent =
          kind == Kind::kEpc ? given.value->epc() : epcIn(given.value->text()).value_or(Epc());
    }
    return Presence::kPresent;
  }

  Presence writeListedEpc(Form form, const Epc& epc) {
    // A portal reads a pallet's own tag along with those of its cases.
    if (form == Form::kChild && epc == draft_.parent) return Presence::kAbsent;
    if (!seen_epcs_.insert(epc).second) return Presence::kAbsent;
    if (form == Form::kChild) draft_.children.push_back(epc);
    appendQuoted(out_, dialect_.identifiers.ofEpc(epc));
    return Presence::kPresent;
  }

  Presence writeObject(const Property& property, const Given& given, const Path& path) {
    const Kind kind = given.type().kind;
    const bool shorthand = kind != Kind::kObject && property.shape->has_shorthand;
    if (!shorthand) checkKind(property.form, kind);
    if (!shorthand && !given.hasParts()) return Presence::kUnknown;
    Presence presence = Presence::kAbsent;
    out_ += '{';
    if (shorthand) {
      const Property& first = property.shape->properties.front();
      appendQuoted(out_, first.name);
      out_ += ':';
      presence = writeOne(first, given, path);
    } else if (const std::vector<Given> parts = given.parts(); property.shape != nullptr) {
      presence = writeMembers(*property.shape, parts, path);
    } else {
      std::vector<const Given*> members;
      members.reserve(parts.size());
      for (const Given& part : parts) members.push_back(&part);
      presence = writeExtensions(members, path);
    }
    out_ += '}';
    return presence;
  }

  const Dialect& dialect_;
  Draft draft_;
  std::string& out_ = draft_.body;
  /// Of the list being written. No list of EPCs holds another list.
  std::unordered_set<Epc, Epc::Hash> seen_epcs_;
};

}  // namespace

Draft writeEvent(const Shape& shape, std::span<const Given> arguments, const Dialect& dialect) {
  return Writer(dialect).writeEvent(shape, arguments);
}

}  // namespace edge::epcis
