#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace edge::readers::lines {

/// What a line looks like, such as `{epc},{antenna},{rssi}`: fields in braces, and text that must
/// be there. Each field runs to the first place where the text after it stands, so matching never
/// goes back.
class LineFormat {
 public:
  enum class Kind { kText, kNumber, kEpc };

  struct Field {
    /// Empty for `{}`, which is skipped.
    std::string name;
    Kind kind = Kind::kText;
    std::string text_after;
  };

  /// Throws Error, without a location.
  static LineFormat parse(std::string_view pattern);

  const std::vector<Field>& fields() const { return fields_; }

  /// The text of each field, without the spaces around it. Nothing if the line has another form.
  std::optional<std::vector<std::string_view>> match(std::string_view line) const;

 private:
  std::string text_before_;
  std::vector<Field> fields_;
};

std::string_view withoutSpacesAround(std::string_view text);

}  // namespace edge::readers::lines
