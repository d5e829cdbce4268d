#include "core/settings_document.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/source_file.h"
#include "core/value_json.h"

namespace edge {
namespace {

constexpr std::size_t kDeepestInclude = 8;
constexpr std::size_t kMostSiteFiles = 64;
/// A shorter value is no secret, and would be found inside ordinary words.
constexpr std::size_t kShortestHiddenValue = 6;

bool isVariableName(std::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name.front()) &&
         std::ranges::all_of(name, [](char any) { return absl::ascii_isalnum(any) || any == '_'; });
}

std::string_view hintForLine(const std::string& text, std::size_t number) {
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (--number > 0) continue;
    if (line.find("${") >= line.find_first_of("\"'#")) break;
    return R"(; a variable can only stand inside a value in quotes, as in port = "${PORT}")";
  }
  return "";
}

toml::table parseToml(const Source& source) {
  try {
    return toml::parse(source.text, source.name);
  } catch (const toml::parse_error& error) {
    const toml::source_position begin = error.source().begin;
    throw Error({std::make_shared<const Source>(Source{source.name, ""}),
                 static_cast<int>(begin.line), static_cast<int>(begin.column)},
                std::string(error.description()).append(hintForLine(source.text, begin.line)));
  }
}

/// Gives `upper` what only `lower` has. Nodes are moved, as a copy forgets its file and line.
void fillIn(toml::table& upper, toml::table& lower) {
  for (auto&& entry : lower) {
    toml::node* own = upper.get(entry.first);
    if (own == nullptr) {
      entry.second.visit([&](auto& value) { upper.insert(entry.first, std::move(value)); });
    } else if (own->is_table() && entry.second.is_table()) {
      fillIn(*own->as_table(), *entry.second.as_table());
    }
  }
}

}  // namespace

Setting::Document::Document(const Source& source) : root(parseToml(source)), texts{source.text} {}

Setting::Document::Document(const std::filesystem::path& file) {
  root = read(file, {});
  // Only now, so that a value which is overridden needs no variable.
  expandAll(root, "");
}

Location Setting::Document::locate(const toml::source_region& region) {
  return {std::make_shared<const Source>(Source{region.path ? *region.path : "", ""}),
          static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

toml::table Setting::Document::read(const std::filesystem::path& file,
                                    std::vector<std::filesystem::path> chain) {
  const auto source = loadSource(file);
  texts.push_back(source->text);
  toml::table table = parseToml(*source);
  toml::node* include = table.get("include");
  if (include == nullptr) return table;
  chain.push_back(file);
  std::vector<toml::table> included;
  if (toml::array* list = include->as_array()) {
    for (toml::node& entry : *list) included.push_back(readIncluded(entry, chain));
  } else {
    included.push_back(readIncluded(*include, chain));
  }
  table.erase("include");
  for (; !included.empty(); included.pop_back()) fillIn(table, included.back());
  return table;
}

toml::table Setting::Document::readIncluded(toml::node& entry,
                                            const std::vector<std::filesystem::path>& chain) {
  std::filesystem::path file;
  try {
    if (!entry.is_string()) throw Error("must be a file's name in quotes, or a list of them");
    file = chain.back().parent_path() / expand(entry.as_string()->get());
    std::error_code failure;
    if (!std::filesystem::is_regular_file(file, failure)) {
      throw Error(fmt::format("there is no file {}; paths start at the file that has them",
                              quote(file.string())));
    }
    for (const auto& above : chain) {
      if (std::filesystem::equivalent(above, file, failure))
        throw Error(fmt::format("{} would include itself", quote(above.string())));
    }
    if (chain.size() > kDeepestInclude)
      throw Error(fmt::format("files are included more than {} deep", kDeepestInclude));
    if (texts.size() == kMostSiteFiles)
      throw Error(fmt::format("a site has at most {} files", kMostSiteFiles));
  } catch (const Error& error) {
    throw Error(locate(entry.source()), withoutValues(fmt::format("include: {}", error.what())));
  }
  return read(file, chain);
}

void Setting::Document::expandAll(toml::node& node, std::string_view key) {
  if (toml::table* table = node.as_table()) {
    for (auto&& entry : *table) {
      const std::string_view name = entry.first.str();
      expandAll(entry.second, key.empty() ? std::string(name) : fmt::format("{}.{}", key, name));
    }
  } else if (toml::array* list = node.as_array()) {
    for (toml::node& item : *list) expandAll(item, key);
  } else if (node.is_string() && node.as_string()->get().find("${") != std::string::npos) {
    std::string& text = node.as_string()->get();
    try {
      // The secret would be taken for the name of a variable, and printed as not set.
      if (key.ends_with("_env")) throw Error("give the variable's name alone, without ${ }");
      text = expand(written_[&node] = text);
    } catch (const Error& error) {
      throw Error(locate(node.source()), fmt::format("{}: {}", key, error.what()));
    }
  }
}

std::string Setting::Document::expand(std::string_view written) {
  std::string text;
  for (std::size_t start = 0; (start = written.find("${")) != std::string_view::npos;) {
    if (start > 0 && written[start - 1] == '$') {
      text.append(written.substr(0, start)).append("{");
      written.remove_prefix(start + 2);
      continue;
    }
    const std::size_t end = written.find('}', start);
    if (end == std::string_view::npos) throw Error("a ${ has no }; write $${ for the two signs");
    text.append(written.substr(0, start));
    text.append(valueOf(written.substr(start + 2, end - start - 2)));
    written.remove_prefix(end + 1);
  }
  return text.append(written);
}

std::string Setting::Document::valueOf(std::string_view reference) {
  const std::size_t mark = reference.find(":-");
  const std::string name(reference.substr(0, mark));
  if (!isVariableName(name) || reference.find("${") != std::string_view::npos) {
    throw Error("write a variable as ${NAME} or ${NAME:-default}, and $${ for the two signs");
  }
  const char* value = std::getenv(name.c_str());
  if (mark != std::string_view::npos && (value == nullptr || *value == '\0')) {
    return std::string(reference.substr(mark + 2));
  }
  if (value == nullptr) {
    throw Error(fmt::format(
        "the environment variable {0} is not set; set it, or write ${{{0}:-default}}", name));
  }
  const std::string& kept = variables.try_emplace(name, value).first->second;
  if (!isUtf8(kept)) throw Error(fmt::format("the value of {} is not UTF-8", name));
  expanded_bytes_ += kept.size();
  if (expanded_bytes_ > kLargestSourceFile) {
    throw Error(fmt::format("variables add more than {} MiB", kLargestSourceFile >> 20));
  }
  return kept;
}

const std::string* Setting::Document::expandedText(const void* node) const {
  const auto found = written_.find(static_cast<const toml::node*>(node));
  return found == written_.end() ? nullptr : &found->first->as_string()->get();
}

std::string Setting::Document::withoutValues(std::string message) const {
  std::vector<std::pair<std::string, std::string>> swaps;
  swaps.reserve(written_.size() + variables.size());
  for (const auto& [node, written] : written_) {
    swaps.emplace_back(quote(node->as_string()->get()), quote(written));
  }
  for (const auto& [name, value] : variables) {
    if (value.size() >= kShortestHiddenValue) swaps.emplace_back(value, "${" + name + "}");
  }
  absl::StrReplaceAll(swaps, &message);
  return message;
}

}  // namespace edge
