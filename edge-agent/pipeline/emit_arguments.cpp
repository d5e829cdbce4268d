#include "edge-agent/pipeline/emit_arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace edge {

NamedArgument::NamedArgument(const EmitClause& clause, std::string_view name, Kind kind) {
  for (std::size_t position = 0; position < clause.arguments.size(); ++position) {
    const EmitArgument& argument = clause.arguments[position];
    if (!equalsIgnoringCase(argument.name, name)) continue;
    if (kind != Kind::kNull && argument.type.kind != Kind::kNull && argument.type.kind != kind) {
      throw Error(argument.where, fmt::format("{} must be {}, not {}", name, typeName({kind}),
                                              typeName(argument.type)));
    }
    position_ = position;
  }
}

void NamedArgument::allowOnly(const EmitClause& clause,
                              std::initializer_list<std::string_view> names) {
  for (const EmitArgument& argument : clause.arguments) {
    if (std::ranges::find(names, lowerCase(argument.name)) != names.end()) continue;
    std::string hint = didYouMean(argument.name, names);
    if (hint.empty()) hint = fmt::format("; it takes {}", fmt::join(names, ", "));
    throw Error(argument.where,
                fmt::format("{} has no argument {}{}", clause.target, quote(argument.name), hint));
  }
}

}  // namespace edge
