#include "readers/lines/line_format.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace edge::readers::lines {
namespace {

/// `name` or `name:kind`.
LineFormat::Field parseField(std::string_view inside) {
  const std::size_t colon = inside.find(':');
  LineFormat::Field field{.name = lowerCase(inside.substr(0, colon))};
  if (!inside.empty() && !isPublishableName(field.name)) {
    throw Error(fmt::format("{} is no name for a field", quote(field.name)));
  }
  if (colon == std::string_view::npos) return field;
  const std::string kind = lowerCase(inside.substr(colon + 1));
  if (kind != "number" && kind != "epc") {
    throw Error(fmt::format("a field can be a :number or an :epc, not {}", quote(kind)));
  }
  field.kind = kind == "number" ? LineFormat::Kind::kNumber : LineFormat::Kind::kEpc;
  return field;
}

}  // namespace

LineFormat LineFormat::parse(std::string_view pattern) {
  LineFormat format;
  std::vector<Field>& fields = format.fields_;
  while (!pattern.empty()) {
    std::string& text = fields.empty() ? format.text_before_ : fields.back().text_after;
    const bool doubled = pattern.starts_with("{{") || pattern.starts_with("}}");
    if (doubled || pattern.front() != '{') {
      text += pattern.front();
      pattern.remove_prefix(doubled ? 2 : 1);
      continue;
    }
    const std::size_t end = pattern.find('}');
    if (end == std::string_view::npos) throw Error("a { is not closed; write {{ for a brace");
    if (!fields.empty() && text.empty()) throw Error("two fields need some text between them");
    Field field = parseField(pattern.substr(1, end - 1));
    if (!field.name.empty() && std::ranges::count(fields, field.name, &Field::name) > 0) {
      throw Error(fmt::format("the field {} is there twice", quote(field.name)));
    }
    fields.push_back(std::move(field));
    pattern.remove_prefix(end + 1);
  }
  if (format.text_before_.find_first_of("\r\n") != std::string::npos ||
      std::ranges::any_of(fields, [](const Field& field) {
        return field.text_after.find_first_of("\r\n") != std::string::npos;
      })) {
    throw Error("leave the line break out");
  }
  return format;
}

std::optional<std::vector<std::string_view>> LineFormat::match(std::string_view line) const {
  if (!line.starts_with(text_before_)) return std::nullopt;
  line.remove_prefix(text_before_.size());
  std::vector<std::string_view> values;
  for (const Field& field : fields_) {
    const std::size_t end = field.text_after.empty() ? line.size() : line.find(field.text_after);
    if (end == std::string_view::npos) return std::nullopt;
    values.push_back(withoutSpacesAround(line.substr(0, end)));
    line.remove_prefix(end + field.text_after.size());
  }
  if (!withoutSpacesAround(line).empty()) return std::nullopt;
  return values;
}

std::string_view withoutSpacesAround(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

}  // namespace edge::readers::lines
