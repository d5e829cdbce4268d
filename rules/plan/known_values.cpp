#include "rules/plan/known_values.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/expression/predicate.h"

namespace edge::rules::plan {
namespace {

void checkChoice(const Choice& choice, const std::string& field,
                 std::span<const std::string> values, const Location& where, Program& program) {
  const auto unknown = std::ranges::find_if(choice.values, [&](const Value& value) {
    return value.kind() == Kind::kText && std::ranges::count(values, value.text()) == 0;
  });
  if (unknown == choice.values.end()) return;
  program.warn(where, fmt::format("no {} of this site is {}{}", field, quote(unknown->text()),
                                  didYouMean(unknown->text(), values)));
}

}  // namespace

void warnOfUnknownValues(const std::map<std::string, std::vector<std::string>>& known,
                         const Catalog& catalog, Program& program) {
  for (const Rule& rule : program.rules) {
    for (const Select& select : rule.selects) {
      for (const Source& source : select.sources) {
        if (source.kind != Source::Kind::kStream || !catalog.isBuiltIn(source.stream)) continue;
        for (const Expression& term : source.filter) {
          const std::optional<Choice> choice = Choice::of(term);
          const auto found =
              choice ? known.find(source.schema->fields[choice->field].name) : known.end();
          if (found != known.end())
            checkChoice(*choice, found->first, found->second, term.where, program);
        }
      }
    }
  }
}

}  // namespace edge::rules::plan
