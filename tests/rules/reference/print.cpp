#include "tests/rules/reference/print.h"

#include <fmt/core.h>

#include "tests/rules/rig.h"

namespace edge::reference {
namespace {

constexpr std::string_view kColumnList =
    "id INTEGER, k TEXT, n INTEGER, x REAL, tag EPC, items LIST OF INTEGER";

template <typename Items, typename Print>
std::string listed(const Items& items, std::string_view separator, Print print) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const auto& item : items) parts.push_back(print(item));
  return joined(parts, separator);
}

std::string sqlOf(const std::vector<Column>& columns) {
  return listed(columns, ", ", [](Column column) { return kColumnNames[column]; });
}

std::string sqlOf(const Window& window) {
  std::vector<std::string> parts;
  if (!window.partition.empty()) {
    parts.push_back("PARTITION BY " + reference::sqlOf(window.partition, ", "));
  }
  if (window.session > 0s) parts.push_back("SESSION " + reference::sqlOf(window.session));
  if (window.rows > 0) parts.push_back(fmt::format("ROWS {}", window.rows));
  if (window.range > 0s) parts.push_back("RANGE " + reference::sqlOf(window.range));
  if (window.slide > 0s) parts.push_back("SLIDE " + reference::sqlOf(window.slide));
  if (window.slide_rows > 0) parts.push_back(fmt::format("SLIDE {}", window.slide_rows));
  return "[" + joined(parts, " ") + "]";
}

std::string repeatOf(const Node& step) {
  if (step.most == 1) return step.least == 0 ? "?" : "";
  if (step.most != Node::kUnlimited) return fmt::format("{{{},{}}}", step.least, step.most);
  if (step.least > 1) return fmt::format("{{{},}}", step.least);
  return step.least == 0 ? "*" : "+";
}

std::string sqlOf(const Node& node) {
  constexpr std::array kOpenings{"", "NOT ", "SEQ(", "AND(", "OR("};
  const std::string opening = kOpenings[static_cast<std::size_t>(node.form)];
  if (node.parts.empty()) return opening + node.stream + repeatOf(node) + " " + aliasOf(node.slot);
  return opening + listed(node.parts, ", ", [](const Node& part) { return sqlOf(part); }) + ")";
}

std::string sqlOf(const Pattern& pattern) {
  constexpr std::array kMatches{"", " MATCH STRICT", " MATCH ANY"};
  return sqlOf(pattern.root) + (pattern.by.empty() ? "" : " BY " + sqlOf(pattern.by)) + " WITHIN " +
         reference::sqlOf(pattern.within) + kMatches[static_cast<std::size_t>(pattern.match)] +
         (pattern.consume ? " CONSUME" : "");
}

std::string fromOf(const Select& select) {
  constexpr std::array kJoins{"", "LEFT ", "RIGHT ", "FULL ", "ANTI "};
  std::string sql = select.pattern ? sqlOf(*select.pattern) : "";
  for (const Relation& relation : select.from) {
    if (sql.empty()) {
      sql = reference::sqlOf(relation);
      continue;
    }
    sql += fmt::format("\n  {}JOIN {} ON {}", kJoins[static_cast<std::size_t>(relation.join)],
                       reference::sqlOf(relation),
                       relation.on.empty() ? "TRUE" : reference::sqlOf(relation.on, " AND "));
  }
  return sql;
}

std::string sqlOf(const Select& select) {
  std::string sql = select.distinct ? "SELECT DISTINCT " : "SELECT ";
  for (std::size_t i = 0; i < select.items.size(); ++i) {
    sql += fmt::format("{}{} AS {}", i > 0 ? ", " : "", select.items[i].sql,
                       i < kColumnCount ? kColumnNames[i] : fmt::format("more{}", i));
  }
  sql += "\n  FROM " + fromOf(select);
  if (!select.where.empty()) sql += "\n  WHERE " + reference::sqlOf(select.where, " AND ");
  if (const auto& group = select.group_by) {
    sql += "\n  GROUP BY " + (group->empty() ? "()" : reference::sqlOf(*group, ", "));
  }
  if (select.having) sql += "\n  HAVING " + select.having->sql;
  if (const auto& alarm = select.alarm) {
    sql += "\n  RAISE WHEN " + alarm->raise.sql;
    if (alarm->sustained > 0s) sql += " FOR " + reference::sqlOf(alarm->sustained);
    if (alarm->clear) sql += " CLEAR WHEN " + alarm->clear->sql;
  }
  return sql;
}

std::string sqlOf(const Write& write) {
  if (!write.delete_by) return "INSERT INTO " + write.table;
  return fmt::format("DELETE FROM {0} WHERE {1} = {1}", write.table,
                     kColumnNames[*write.delete_by]);
}

std::string jsonOf(const Value& value) {
  if (value.isNull()) return "null";
  if (value.kind() == Kind::kList) return "[" + listed(value.list(), ",", jsonOf) + "]";
  const bool is_text = value.kind() == Kind::kText || value.kind() == Kind::kEpc;
  return is_text ? '"' + rules::show(value) + '"' : rules::show(value);
}

std::string jsonRowOf(const Values& fields) {
  std::vector<std::string> members;
  for (std::size_t i = 0; i < kColumnCount; ++i) {
    if (fields[i].isNull()) continue;
    members.push_back(fmt::format(R"("{}":{})", kColumnNames[i], jsonOf(fields[i])));
  }
  return "{" + joined(members, ",") + "}";
}

std::string lineOf(const Input& input) {
  const Row& row = input.row;
  std::string line = rules::showSeconds(row.time);
  if (input.what == Input::What::kWait) return line;
  if (input.what != Input::What::kEvent) {
    constexpr std::array kOps{"", "upsert", "delete", "replace"};
    line += fmt::format(" table name={} op={}", row.stream, kOps[static_cast<int>(input.what)]);
    if (input.where) line += fmt::format(R"( where={{"k":{}}})", jsonOf(*input.where));
    if (input.what == Input::What::kDelete && input.rows.empty()) return line;
    return line + " rows=[" + listed(input.rows, ",", jsonRowOf) + "]";
  }
  line += " " + row.stream;
  for (std::size_t i = 0; i < kColumnCount; ++i) {
    if (row.fields[i].isNull()) continue;
    line += fmt::format(" {}={}", kColumnNames[i], jsonOf(row.fields[i]));
  }
  if (row.start != row.end) line += " start=" + rules::showSeconds(row.start);
  if (row.end != row.time) line += " end=" + rules::showSeconds(row.end);
  return row.uncertain ? line + " uncertain=true" : line;
}

}  // namespace

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string sqlOf(const Terms& terms, std::string_view separator) {
  return listed(terms, separator, [](const Term& term) { return term.sql; });
}

std::string sqlOf(Duration duration) { return fmt::format("{} SEC", duration / 1s); }

std::string aliasOf(Slot slot) { return fmt::format("s{}", slot); }

std::string sqlOf(const Relation& relation) {
  std::string sql = relation.list ? "UNNEST(" + relation.list->sql + ")" : relation.name;
  if (relation.window.exists()) sql += " " + sqlOf(relation.window);
  sql += " " + aliasOf(relation.slot);
  if (relation.delay > 0s) sql += " DELAY " + sqlOf(relation.delay);
  if (relation.as_of) sql += " AS OF " + relation.as_of->sql;
  return sql;
}

std::string sqlOf(const Site& site) {
  std::string sql;
  for (const std::string& stream : site.streams) {
    sql += fmt::format("CREATE STREAM {} ({});\n", stream, kColumnList);
  }
  for (const Table& table : site.tables) {
    sql += fmt::format("CREATE TABLE {} ({}{});\n", table.name, kColumnList,
                       table.key.empty() ? "" : ", PRIMARY KEY (" + sqlOf(table.key) + ")");
  }
  for (const Rule& rule : site.rules) {
    sql += fmt::format("CREATE RULE {} AS\n  {}{};\n", rule.name,
                       listed(rule.selects, rule.union_all ? "\n  UNION ALL " : "\n  UNION ",
                              [](const Select& select) { return sqlOf(select); }),
                       rule.write ? "\n  " + sqlOf(*rule.write) : "");
  }
  return sql;
}

std::string linesOf(const std::vector<Input>& inputs) { return listed(inputs, "\n", lineOf); }

}  // namespace edge::reference
