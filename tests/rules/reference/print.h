#pragma once

#include "tests/rules/reference/model.h"

namespace edge::reference {

std::string joined(const std::vector<std::string>& parts, std::string_view separator);
std::string sqlOf(const Terms& terms, std::string_view separator);
std::string sqlOf(Duration duration);
std::string aliasOf(Slot slot);
/// Without its JOIN and ON.
std::string sqlOf(const Relation& relation);

/// The site's rule file.
std::string sqlOf(const Site& site);

/// The inputs as Rig::feed() takes them.
std::string linesOf(const std::vector<Input>& inputs);

}  // namespace edge::reference
