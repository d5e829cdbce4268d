#pragma once

#include <map>

#include "core/catalog.h"
#include "rules/plan/plan.h"
#include "rules/syntax/tree.h"

namespace edge::rules::plan {

/// Finds each rule's Lineage, when it is shown the rules in their running order.
class Genealogist {
 public:
  explicit Genealogist(const Catalog& catalog) : catalog_(catalog) {}

  Lineage trace(const syntax::Rule& written, const Rule& rule);

 private:
  const Catalog& catalog_;
  std::map<StreamId, Lineage> traced_;
};

}  // namespace edge::rules::plan
