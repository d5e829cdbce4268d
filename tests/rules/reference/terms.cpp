#include "tests/rules/reference/terms.h"

#include <algorithm>
#include <cmath>

#include "tests/rules/reference/past.h"
#include "tests/rules/reference/print.h"
#include "tests/rules/rig.h"

namespace edge::reference {
namespace {

Value truth(bool holds) { return Value::ofBoolean(holds); }
bool isTrue(const Value& value) { return value == truth(true); }
bool isFalse(const Value& value) { return value == truth(false); }
bool isSame(const Value& left, const Value& right) {
  return !left.isNull() && !right.isNull() && order(left, right) == 0;
}

Value both(const Value& left, const Value& right) {
  if (isFalse(left) || isFalse(right)) return truth(false);
  return left.isNull() || right.isNull() ? Value() : truth(true);
}

Value either(const Value& left, const Value& right) {
  if (isTrue(left) || isTrue(right)) return truth(true);
  return left.isNull() || right.isNull() ? Value() : truth(false);
}

Value atMost(const Value& left, const Value& right) {
  return left.isNull() || right.isNull() ? Value() : truth(order(left, right) <= 0);
}

Value among(const Value& wanted, std::span<const Value> candidates) {
  Value found = truth(false);
  for (const Value& each : candidates) {
    found = either(found, wanted.isNull() || each.isNull() ? Value() : truth(isSame(wanted, each)));
  }
  return found;
}

bool isLike(std::string_view text, std::string_view pattern) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == '%') {
    return isLike(text, pattern.substr(1)) || (!text.empty() && isLike(text.substr(1), pattern));
  }
  return !text.empty() && (pattern[0] == '_' || pattern[0] == text[0]) &&
         isLike(text.substr(1), pattern.substr(1));
}

/// The trials' numbers are small enough for a double to hold every result exactly.
Value numberLike(const Values& operands, double result) {
  const bool whole = operands[0].kind() == Kind::kInteger && operands[1].kind() == Kind::kInteger;
  return whole ? Value::ofInteger(std::llround(result)) : Value::ofReal(result);
}

Value difference(const Values& v) {
  if (v[0].kind() == Kind::kTime) return Value::ofDuration(v[0].time() - v[1].time());
  return numberLike(v, v[0].number() - v[1].number());
}

Value sorted(const Values& v) {
  Values items(v[0].list().begin(), v[0].list().end());
  std::ranges::sort(items, [](const Value& a, const Value& b) { return order(a, b) < 0; });
  return Value::ofList(items);
}

using Meanings = std::map<std::string, Value (*)(const Values&)>;

/// These give NULL when any operand is NULL.
const Meanings kOperations{
    {"($ + $)", [](const Values& v) { return numberLike(v, v[0].number() + v[1].number()); }},
    {"($ - $)", difference},
    {"($ * $)", [](const Values& v) { return numberLike(v, v[0].number() * v[1].number()); }},
    {"($ / $)",
     [](const Values& v) {
       return v[1].number() == 0 ? Value() : Value::ofReal(v[0].number() / v[1].number());
     }},
    {"($ % $)",
     [](const Values& v) {
       return v[1].integer() == 0 ? Value() : Value::ofInteger(v[0].integer() % v[1].integer());
     }},
    {"(- $)", [](const Values& v) { return numberLike({v[0], v[0]}, -v[0].number()); }},
    {"ABS($)", [](const Values& v) { return numberLike({v[0], v[0]}, std::abs(v[0].number())); }},
    {"FLOOR($)",
     [](const Values& v) { return Value::ofInteger(std::llround(std::floor(v[0].number()))); }},
    {"ROUND($)", [](const Values& v) { return Value::ofInteger(std::llround(v[0].number())); }},
    {"CAST($ AS REAL)", [](const Values& v) { return Value::ofReal(v[0].number()); }},
    {"SECONDS($)", [](const Values& v) { return Value::ofReal(toSeconds(v[0].duration())); }},
    {"LEAST($, $)", [](const Values& v) { return order(v[0], v[1]) <= 0 ? v[0] : v[1]; }},
    {"GREATEST($, $)", [](const Values& v) { return order(v[0], v[1]) >= 0 ? v[0] : v[1]; }},
    {"($ = $)", [](const Values& v) { return truth(order(v[0], v[1]) == 0); }},
    {"($ <> $)", [](const Values& v) { return truth(order(v[0], v[1]) != 0); }},
    {"($ < $)", [](const Values& v) { return truth(order(v[0], v[1]) < 0); }},
    {"($ <= $)", [](const Values& v) { return truth(order(v[0], v[1]) <= 0); }},
    {"($ > $)", [](const Values& v) { return truth(order(v[0], v[1]) > 0); }},
    {"($ >= $)", [](const Values& v) { return truth(order(v[0], v[1]) >= 0); }},
    {"(NOT $)", [](const Values& v) { return truth(!v[0].boolean()); }},

    {"($ LIKE $)", [](const Values& v) { return truth(isLike(v[0].text(), v[1].text())); }},
    {"($ || $)",
     [](const Values& v) { return Value::ofText(rules::show(v[0]) + rules::show(v[1])); }},
    {"LENGTH($)",
     [](const Values& v) {
       return Value::ofInteger(v[0].kind() == Kind::kText ? std::ssize(v[0].text())
                                                          : std::ssize(v[0].list()));
     }},
    {"LIST_SORT($)", sorted},
};

const Meanings kOperationsOnNull{
    {"($ AND $)", [](const Values& v) { return both(v[0], v[1]); }},
    {"($ OR $)", [](const Values& v) { return either(v[0], v[1]); }},
    {"($ IS NULL)", [](const Values& v) { return truth(v[0].isNull()); }},
    {"($ IS NOT NULL)", [](const Values& v) { return truth(!v[0].isNull()); }},
    {"($ IS NOT TRUE)", [](const Values& v) { return truth(!isTrue(v[0])); }},
    {"($ IS DISTINCT FROM $)",
     [](const Values& v) { return truth(!isSame(v[0], v[1]) && !(v[0] == v[1])); }},
    {"($ BETWEEN $ AND $)",
     [](const Values& v) { return both(atMost(v[1], v[0]), atMost(v[0], v[2])); }},
    {"($ IN ($, $, $))", [](const Values& v) { return among(v[0], std::span(v).subspan(1)); }},
    {"($ IN $)", [](const Values& v) { return v[1].isNull() ? v[1] : among(v[0], v[1].list()); }},
    {"COALESCE($, $)", [](const Values& v) { return v[0].isNull() ? v[1] : v[0]; }},
    {"NULLIF($, $)", [](const Values& v) { return isSame(v[0], v[1]) ? Value() : v[0]; }},
    {"CASE WHEN $ THEN $ ELSE $ END", [](const Values& v) { return isTrue(v[0]) ? v[1] : v[2]; }},
    {"CASE $ WHEN $ THEN $ END",
     [](const Values& v) { return isSame(v[0], v[1]) ? v[2] : Value(); }},
    {"[$, $]", [](const Values& v) { return Value::ofList(v); }},
};

/// `total` is evaluated over the rows that the subquery finds.
Term subquery(const std::string& head, const Relation& relation, const Term& total) {
  const std::string where = relation.on.empty() ? "" : " WHERE " + sqlOf(relation.on, " AND ");
  Term term{"(SELECT " + head + " FROM " + sqlOf(relation) + where + ")",
            [relation, total](const Scope& scope) {
              const std::vector<Tuple> found = lookUp({scope.row}, relation, {}, *scope.past);
              return total.value({scope.past, scope.row, found});
            }};
  for (const Term& condition : relation.on) term.named |= condition.named & ~(1U << relation.slot);
  return term;
}

}  // namespace

int order(const Value& left, const Value& right) {
  if (left.kind() == Kind::kText) return left.text().compare(right.text());
  if (left.kind() == Kind::kEpc) return Epc::compare(left.epc(), right.epc());
  return (left.number() > right.number()) - (left.number() < right.number());
}

Term constant(const Value& value) {
  std::string sql = rules::show(value);
  if (value.kind() == Kind::kText) sql = "'" + sql + "'";
  if (value.kind() == Kind::kEpc) sql = "CAST('" + sql + "' AS EPC)";
  if (value.kind() == Kind::kDuration) sql = sqlOf(value.duration());
  return {sql, [value](const Scope&) { return value; }};
}

Term field(Slot slot, Column column) {
  return {aliasOf(slot) + "." + kColumnNames[column],
          [=](const Scope& in) { return in.row[slot] ? in.row[slot]->fields[column] : Value(); },
          1U << slot};
}

Term item(Slot slot) { return {aliasOf(slot), field(slot, kN).value, 1U << slot}; }

Term timeField(Slot slot, const std::string& name) {
  const auto member = name == "time" ? &Row::time : name == "start" ? &Row::start : &Row::end;
  return {aliasOf(slot) + "." + name,
          [=](const Scope& in) {
            return in.row[slot] ? Value::ofTime(in.row[slot]->*member) : Value();
          },
          1U << slot};
}

Term now() {
  return {"NOW()", [](const Scope& scope) { return Value::ofTime(scope.past->now); },
          kNamesThePresent};
}

Term operation(const std::string& form, Terms operands) {
  Term term;
  auto operand = operands.begin();
  for (const char letter : form) {
    if (letter != '$') {
      term.sql += letter;
      continue;
    }
    term.sql += operand->sql;
    term.named |= operand->named;
    term.aggregated |= operand++->aggregated;
  }
  const bool takes_null = kOperationsOnNull.contains(form);
  const auto meaning = (takes_null ? kOperationsOnNull : kOperations).at(form);
  term.value = [=, shared = std::make_shared<Terms>(std::move(operands))](const Scope& scope) {
    const Values values = valuesOf(*shared, scope);
    for (const Value& value : values) {
      if (value.isNull() && !takes_null) return value;
    }
    return meaning(values);
  };
  return term;
}

Term scalarQuery(const Relation& relation, const Term& total) {
  return subquery(total.sql, relation, total);
}

Term existsQuery(const Relation& relation) {
  const Term any = operation("($ > $)", {aggregate({"COUNT"}), constant(Value::ofInteger(0))});
  Term term = subquery("1", relation, any);
  term.sql = "EXISTS " + term.sql;
  return term;
}

Term listQuery(const Relation& relation, const Term& each) {
  Term term = subquery(each.sql, relation, aggregate({"COLLECT", each}));
  term.sql = "LIST" + term.sql;
  return term;
}

Term inQuery(const Term& wanted, const Relation& relation, const Term& each) {
  Term term =
      operation("($ IN $)", {wanted, subquery(each.sql, relation, aggregate({"COLLECT", each}))});
  term.value = [wanted, among_found = term.value](const Scope& scope) {
    return wanted.value(scope).isNull() ? Value() : among_found(scope);
  };
  return term;
}

}  // namespace edge::reference
