#include "tests/rules/reference/dice.h"

namespace edge::reference {
namespace {

Term whole(int number) { return constant(Value::ofInteger(number)); }

}  // namespace

Value Dice::value(Column column) {
  // Two spellings of one identity, another identity, and a tag too long to be held in place.
  static const Values tags{Value::ofEpc(Epc::parse("3074257BF7194E4000001A85")),
                           Value::ofEpc(Epc::parse("urn:epc:id:sgtin:0614141.812345.6789")),
                           Value::ofEpc(Epc::parse("3074257BF7194E4000001A86")),
                           Value::ofEpc(Epc::parse("E28011606000020D6A5C1234ABCD0001"))};
  if (column == kK) return Value::ofText(oneOf({"p", "p", "q", "pq", "p-longer-than-a-value"}));
  if (column == kX) return Value::ofReal(between(-1, 6) / 2.0);
  if (column == kTag) return oneOf(tags);
  if (column != kItems) return Value::ofInteger(between(0, 3));
  Values items(between(0, 3));
  for (Value& each : items) each = chance(0.1) ? Value() : value(kN);
  return Value::ofList(items);
}

std::string Dice::comparison() {
  return oneOf({"($ = $)", "($ <> $)", "($ < $)", "($ <= $)", "($ > $)", "($ >= $)"});
}

Term Dice::leaf(Column column, const Names& names) {
  if (column == kN && !names.items.empty() && chance(0.5)) return item(oneOf(names.items));
  if (column != kItems && chance(0.2)) return constant(value(column));
  return field(oneOf(names.rows), column);
}

Term Dice::arithmetic(Column column, const Names& names, int depth) {
  const auto same = [&] { return term(column, names, depth); };
  const auto other = [&](Column type) { return term(type, names, depth); };
  // Often zero, but never a constant zero, for which the rule would be refused.
  const auto divisor = [&] { return field(oneOf(names.rows), kN); };
  const bool is_real = column == kX;
  switch (between(0, 7)) {
    case 0:
      return operation("($ + $)", {other(kN), same()});
    case 1:
      return operation("($ - $)", {same(), same()});
    case 2:
      return operation("($ * $)", {same(), whole(between(-1, 2))});
    case 3: {
      const Term operand = same();
      return operation(oneOf({"(- $)", "ABS($)"}), {operand});
    }
    case 4: {
      const Terms operands{same(), same()};
      return operation(oneOf({"LEAST($, $)", "GREATEST($, $)"}), operands);
    }
    case 5:
      return is_real ? operation("($ / $)", {other(kN), whole(2)})
                     : operation("($ % $)", {same(), divisor()});
    case 6: {
      if (is_real) return operation("CAST($ AS REAL)", {other(kN)});
      const Term ratio = operation("($ / $)", {other(kX), divisor()});
      return operation(oneOf({"FLOOR($)", "ROUND($)"}), {ratio});
    }
    default:
      return is_real ? same() : operation("LENGTH($)", {other(oneOf({kK, kItems}))});
  }
}

Term Dice::term(Column column, const Names& names, int depth) {
  if (depth-- == 0 || chance(0.3)) return leaf(column, names);
  const auto same = [&] { return term(column, names, depth); };
  const auto integer = [&] { return term(kN, names, depth); };
  if (column == kItems) return chance(0.5) ? same() : operation("[$, $]", {integer(), integer()});
  switch (between(0, column == kTag ? 3 : column == kK ? 4 : 9)) {
    case 0:
      return operation("COALESCE($, $)", {same(), same()});
    case 1:
      return operation("NULLIF($, $)", {same(), same()});
    case 2:
      return operation("CASE WHEN $ THEN $ ELSE $ END", {condition(names, depth), same(), same()});
    case 3:
      return operation("CASE $ WHEN $ THEN $ END", {integer(), integer(), same()});
    default:
      return column == kK ? operation("($ || $)", {same(), integer()})
                          : arithmetic(column, names, depth);
  }
}

Term Dice::timeCondition(const Names& names) {
  const auto time = [&] {
    const Slot slot = oneOf(names.events);
    return timeField(slot, oneOf({"time", "start", "end"}));
  };
  const Term apart = operation("($ - $)", {chance(0.3) ? now() : time(), time()});
  const Term limit = constant(Value::ofDuration(seconds(0, 3)));
  return operation(comparison(), {apart, limit});
}

Term Dice::condition(const Names& names, int depth) {
  const Column column = oneOf({kK, kN, kX});
  const auto operand = [&](Column type) { return term(type, names, std::max(depth - 1, 0)); };
  const auto inner = [&] { return condition(names, depth - 1); };
  const std::string compared = comparison();
  switch (between(depth > 0 ? 0 : 5, 13)) {
    case 0:
      return operation("($ AND $)", {inner(), inner()});
    case 1:
    case 2:
      return operation("($ OR $)", {inner(), inner()});
    case 3:
      return operation("(NOT $)", {inner()});
    case 4:
      return operation("($ IS NOT TRUE)", {inner()});
    case 5: {
      const Term tested = operand(column);
      return operation(oneOf({"($ IS NULL)", "($ IS NOT NULL)"}), {tested});
    }
    case 6:
      return operation("($ IS DISTINCT FROM $)", {operand(column), operand(column)});
    case 7:
      return operation("($ BETWEEN $ AND $)", {operand(kX), operand(kN), whole(3)});
    case 8:
      return operation("($ IN ($, $, $))", {operand(column), operand(column), operand(column),
                                            constant(value(column))});
    case 9:
      return operation("($ IN $)", {operand(kN), operand(kItems)});
    case 10:
      return operation("($ LIKE $)",
                       {operand(kK), constant(Value::ofText(oneOf({"p%", "_", "%q%", "p_%a%e"})))});
    case 11:
      if (!names.events.empty()) return timeCondition(names);
      [[fallthrough]];
    case 12:
      return operation(compared, {operand(kN), operand(kX)});
    default:
      return operation(compared, {operand(column), operand(column)});
  }
}

Term Dice::simpleTest(Slot slot) {
  const Column column = oneOf({kK, kN, kN, kX, kTag});
  const bool is_number = column == kN || column == kX;
  const auto fixed = [&] { return constant(value(is_number && chance(0.3) ? kX : column)); };
  const Term tested = field(slot, column);
  if (chance(0.2)) return operation("($ IN ($, $, $))", {tested, fixed(), fixed(), fixed()});
  const std::string form = column == kTag || chance(0.3) ? "($ = $)" : comparison();
  return operation(form, chance(0.8) ? Terms{tested, fixed()} : Terms{fixed(), tested});
}

Term Dice::link(Slot slot, Slot other) {
  const Column column = oneOf({kK, kK, kN, kTag});
  const std::string form = column == kTag || chance(0.7) ? "($ = $)" : comparison();
  Terms operands{field(slot, column), field(other, column == kN && chance(0.3) ? kX : column)};
  if (column == kN && chance(0.3)) operands[0] = operation("($ + $)", {operands[0], whole(1)});
  if (chance(0.5)) std::swap(operands[0], operands[1]);
  return operation(form, operands);
}

Term Dice::total(Column column, const Names& names, std::optional<Slot> step) {
  Aggregate call{.step = step};
  if (column == kItems) {
    call.function = "COLLECT";
  } else if (column == kTag || chance(0.25)) {
    call.function = oneOf({"FIRST", "LAST", "PREVIOUS"});
  } else if (column == kK || chance(0.35)) {
    call.function = oneOf({"MIN", "MAX"});
  } else {
    call.function = column == kX || chance(0.4) ? "SUM" : "COUNT";
  }
  const bool counts = call.function == "COUNT";
  const Column type = counts ? oneOf({kK, kX, kTag}) : column == kItems ? kN : column;
  if (!counts || chance(0.6)) {
    // Without NOW(), which in an aggregate is the time at which each row came.
    const Names timeless{names.rows, names.items};
    call.argument = step || chance(0.7) ? field(oneOf(names.rows), type) : term(type, timeless, 1);
    call.distinct = (counts || call.function == "SUM" || column == kItems) && chance(0.3);
  }
  if (chance(0.2)) call.filter = simpleTest(oneOf(names.rows));
  // The order of a sliding window's distinct values depends on rows that have left it.
  const bool needs_sorting = column == kItems && call.distinct;
  return needs_sorting ? operation("LIST_SORT($)", {aggregate(call)}) : aggregate(call);
}

Term Dice::statistic(Slot slot, bool in_order, std::optional<Slot> step) {
  Aggregate call{oneOf({"AVG", "VARIANCE", "STDDEV", "VAR_POP", "STDDEV_POP"}),
                 field(slot, oneOf({kN, kX})), chance(0.15), std::nullopt, step};
  if (in_order && chance(0.5)) {
    call.function = oneOf({"MKT", "CUMULATIVE_TIME", "CONSECUTIVE_TIME"});
    call.distinct = false;
    if (call.function != "MKT") call.argument = simpleTest(slot);
  }
  return aggregate(call);
}

Term Dice::threshold(const Names& names, std::optional<Slot> step) {
  const Terms operands{total(oneOf({kN, kX}), names, step), whole(between(1, 3))};
  return operation(oneOf({"($ < $)", "($ <= $)", "($ > $)", "($ >= $)"}), operands);
}

}  // namespace edge::reference
