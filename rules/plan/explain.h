#pragma once

#include <string>

#include "rules/plan/plan.h"

namespace edge::rules::plan {

/// A rule's steps in the order that a row takes them, each with what bounds its state. Every line
/// ends in a newline.
std::string explain(const Rule& rule, const Schema& row, const Program& program);

}  // namespace edge::rules::plan
