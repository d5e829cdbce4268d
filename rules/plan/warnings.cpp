#include "rules/plan/warnings.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "rules/expression/function.h"
#include "rules/expression/predicate.h"

namespace edge::rules::plan {
namespace {

/// Something compared with a constant on its right.
bool isBound(const Expression& term) {
  return term.op == Expression::Op::kCompare && term.operands[1].isConstant();
}

/// Why a term can never be true, or "".
std::string_view futilityOf(const Expression& term) {
  constexpr std::size_t kGtinDigits = 14;
  if (!isBound(term)) return "";
  const Value& constant = term.operands[1].constant;
  if (constant.isNull())
    return "a comparison with NULL is never true; write IS NULL or IS NOT NULL";
  const Function* function = term.operands[0].function;
  if (function == nullptr || term.outcomes != kEqual) return "";
  if (function->name == "GTIN" && constant.text().size() != kGtinDigits) {
    return "GTIN gives 14 digits; put zeros in front of a shorter one";
  }
  if (function->name == "EPC_SCHEME" && constant.text() != lowerCase(constant.text())) {
    return "EPC_SCHEME gives lower case, as in 'sgtin'";
  }
  return "";
}

/// As BETWEEN leaves them.
bool isEmptyRange(const Expression& low, const Expression& high) {
  if (!isBound(low) || !isBound(high) || low.outcomes != (kGreater | kEqual) ||
      high.outcomes != (kLess | kEqual)) {
    return false;
  }
  const Value& from = low.operands[1].constant;
  const Value& to = high.operands[1].constant;
  return !from.isNull() && from.kind() == to.kind() && compare(from, to) == kGreater &&
         describe(low.operands[0]) == describe(high.operands[0]);
}

bool asksForNoRows(const Expression& term) {
  if (!isBound(term) || term.operands[0].label != "COUNT(*)") return false;
  const Value& bound = term.operands[1].constant;
  return bound.kind() == Kind::kInteger && (term.outcomes & kGreater) == 0 &&
         !satisfies(Value::ofInteger(1), term.outcomes, bound) && bound.integer() <= 1;
}

class Warner {
 public:
  Warner(const Catalog& catalog, const KnownValues& known) : catalog_(catalog), known_(known) {}

  std::vector<std::string> take() { return std::move(warnings_); }

  void checkSelect(const Select& select, const Rule& rule) {
    for (const Source& source : select.sources) {
      checkTerms(source.filter);
      if (source.kind == Source::Kind::kStream && catalog_.isBuiltIn(source.stream))
        checkValues(source);
    }
    checkQuery(select);
    for (const Subquery& subquery : select.subqueries) checkQuery(subquery);
    if (select.alarm) checkTerms({&select.alarm->raise, 1});
    if (!select.groupWindow().exists()) return;
    if (select.alarm) checkGroupCondition(select.alarm->raise);
    for (const Expression& term : select.having) checkGroupCondition(term);
    if (!select.grouping && !select.distinct && !rule.distinct) {
      warn(select.sources[kFirstSlot].where,
           "this window does nothing without an aggregate, DISTINCT or a second stream");
    }
  }

 private:
  void warn(const Location& where, std::string_view what) {
    warnings_.emplace_back(Error(where, std::string(what)).what());
  }

  void checkQuery(const Query& query) {
    checkTerms(query.before);
    checkTerms(query.having);
    for (const Probe& probe : query.probes) {
      checkTerms(probe.on);
      checkTerms(probe.after);
    }
  }

  void checkTerms(std::span<const Expression> terms) {
    for (const Expression& term : terms) {
      if (term.op == Expression::Op::kAnd || term.op == Expression::Op::kOr)
        checkTerms(term.operands);
      if (const std::string_view why = futilityOf(term); !why.empty()) warn(term.where, why);
      const Expression* next = &term + 1;
      if (&term != &terms.back() && next->where.line == term.where.line &&
          next->where.column == term.where.column && isEmptyRange(term, *next)) {
        warn(term.where,
             "nothing is in this range; for one across midnight, swap its ends and write NOT "
             "BETWEEN");
      }
    }
  }

  void checkGroupCondition(const Expression& term) {
    if (!asksForNoRows(term)) return;
    warn(term.where,
         "an empty window gives no row; to notice silence, use a pattern with NOT, or "
         "FROM EVERY with NOT EXISTS");
  }

  void checkValues(const Source& source) {
    for (const Expression& term : source.filter) {
      const std::optional<Choice> choice = Choice::of(term);
      const auto found =
          choice ? known_.find(source.schema->fields[choice->field].name) : known_.end();
      if (found == known_.end()) continue;
      const auto& [field, values] = *found;
      const auto unknown =
          std::ranges::find_if(choice->values, [&all = values](const Value& value) {
            return value.kind() == Kind::kText && std::ranges::count(all, value.text()) == 0;
          });
      if (unknown == choice->values.end()) continue;
      warn(term.where, fmt::format("no {} of this site is {}{}", field, quote(unknown->text()),
                                   didYouMean(unknown->text(), values)));
    }
  }

  const Catalog& catalog_;
  const KnownValues& known_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> warningsOf(const Program& program, const Catalog& catalog,
                                    const KnownValues& known) {
  Warner warner(catalog, known);
  for (const Rule& rule : program.rules) {
    for (const Select& select : rule.selects) warner.checkSelect(select, rule);
  }
  return warner.take();
}

}  // namespace edge::rules::plan
