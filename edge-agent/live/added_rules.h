#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "edge-agent/config/site.h"

/// Rules that are added at run time. Each is one file in `data_dir/added-rules`.
namespace edge {

/// Site::load(), with the added rules. One that does not fit the site is set aside, so only the
/// site's own faults remain.
Site loadSiteWithAddedRules(const std::filesystem::path& file);

/// Throws Error unless the source is one CREATE RULE of the rule's name. It can therefore declare
/// no table, which is the only way for a rule file to read another file.
void checkIsOneRule(const AddedRule& rule);

/// These two are on disk when they return, and throw Error otherwise.
void keepAddedRule(const Site& site, const AddedRule& rule);
void forgetAddedRule(const Site& site, std::string_view name);

}  // namespace edge
