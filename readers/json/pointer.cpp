#include "readers/json/pointer.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "core/error.h"
#include "readers/messages/document.h"

namespace edge::readers::json {

Pointer::Pointer(std::string_view text, std::size_t depth) : text_(text) {
  for (; text.starts_with("../"); ++levels_out_) {
    text.remove_prefix(text.starts_with("../../") ? 3 : 2);
  }
  if (levels_out_ > depth) throw Error("../ leads out of an each, and there is none to leave");
  if (text.empty()) return;
  if (!text.starts_with('/')) {
    throw Error(
        fmt::format("{} is not a JSON pointer, such as \"/data/0/id\"; fixed text is "
                    "written {{ constant = \"...\" }}",
                    quote(text_)));
  }
  for (const std::string_view step : levelsOf(text.substr(1))) {
    steps_.push_back(absl::StrReplaceAll(std::string(step), {{"~1", "/"}, {"~0", "~"}}));
  }
}

const Value& Pointer::find(const Scope& scope) const {
  const Value* value = &scope.out(levels_out_).value;
  for (const std::string& step : steps_) {
    std::uint32_t index = 0;
    const bool is_item = value->kind() == Kind::kList && absl::SimpleAtoi(step, &index) &&
                         index < value->list().size();
    value = is_item ? &value->list()[index] : &messages::memberOf(*value, step);
  }
  return *value;
}

std::vector<std::string_view> levelsOf(std::string_view topic) {
  std::vector<std::string_view> levels;
  while (true) {
    const std::size_t end = topic.find('/');
    levels.push_back(topic.substr(0, end));
    if (end == std::string_view::npos) return levels;
    topic.remove_prefix(end + 1);
  }
}

bool topicMatches(std::string_view filter, std::string_view topic) {
  const auto wanted = levelsOf(filter);
  const auto given = levelsOf(topic);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i] == "#") return true;
    if (i == given.size() || (wanted[i] != "+" && wanted[i] != given[i])) return false;
  }
  return wanted.size() == given.size();
}

}  // namespace edge::readers::json
