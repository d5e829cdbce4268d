#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

#include "core/catalog.h"
#include "rules/plan/plan.h"
#include "rules/syntax/tree.h"

namespace edge::rules::plan {

/// The streams and tables of a site, by name. A user's name hides a built-in one. Everything here
/// throws Error, pointing at the name or the declaration.
class Relations {
 public:
  /// Declares the built-in tables, and the script's streams and tables.
  Relations(const syntax::Script& script, Catalog& catalog, Program& program);

  std::variant<StreamId, TableId> find(const syntax::Name& name) const;
  TableId findWritableTable(const syntax::Name& name) const;

  const Schema& schemaOf(StreamId stream) const { return catalog_[stream]; }
  Table& operator[](TableId table) { return program_.tables[indexOf(table)]; }

  /// Adds a rule's result.
  StreamId addStream(Schema schema) { return catalog_.add(std::move(schema)); }

 private:
  void addTable(Table table);
  void declareTable(const syntax::Declaration& declaration);

  Catalog& catalog_;
  Program& program_;
  /// By name in lower case.
  std::map<std::string, TableId> tables_;
};

bool isBuiltInTable(std::string_view name);

/// True for the fields that every event has, and for the word that names its stream in a line.
bool isEventField(std::string_view name);

/// The position of a column that must exist. Throws Error.
std::uint32_t columnOf(const Schema& schema, const syntax::Name& name);

}  // namespace edge::rules::plan
