#include "edge-agent/live/added_rules.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <system_error>

#include "core/source_file.h"
#include "core/text.h"
#include "edge-agent/journal/history.h"
#include "rules/syntax/parser.h"

namespace edge {
namespace {

namespace fs = std::filesystem;

fs::path addedRulesFolder(const Site& site) { return site.data_dir / "added-rules"; }

fs::path addedRuleFile(const Site& site, std::string_view name) {
  return addedRulesFolder(site) / fmt::format("{}.sql", name);
}

[[noreturn]] void failToWrite(const fs::path& path, std::error_code cause) {
  throw Error(fmt::format("cannot write {}: {}", path.string(), cause.message()));
}

void syncToDisk(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = descriptor >= 0 && ::fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) ::close(descriptor);
  // Some network file systems cannot sync a folder, and say so with EINVAL.
  if (cause != 0 && cause != EINVAL) failToWrite(path, {cause, std::generic_category()});
}

AddedRule readAddedRule(const fs::path& file) {
  AddedRule rule{file.stem().string(), std::make_shared<const Source>(Source{file.string(), ""})};
  try {
    rule.source = loadSource(file);
    checkIsOneRule(rule);
  } catch (const Error& error) {
    rule.fault = error.what();
  }
  return rule;
}

std::vector<AddedRule> readAddedRules(Site& site) {
  std::vector<AddedRule> rules;
  std::error_code cause;
  for (fs::directory_iterator entry(addedRulesFolder(site), cause), end; !cause && entry != end;
       entry.increment(cause)) {
    const fs::path& file = entry->path();
    if (file.extension() == ".sql" && isPublishableName(file.stem().string())) {
      rules.push_back(readAddedRule(file));
    }
  }
  if (cause && cause != std::errc::no_such_file_or_directory &&
      cause != std::errc::not_a_directory) {
    site.warnings.push_back(fmt::format("{}: cannot read the added rules: {}",
                                        addedRulesFolder(site).string(), cause.message()));
  }
  std::ranges::sort(rules, {}, &AddedRule::name);
  return rules;
}

/// "" when the site can be planned with these rules.
std::string faultWith(const Site& site, const std::vector<AddedRule>& rules) {
  try {
    const journal::Understudy understudy(site.withAddedRules(rules));
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

/// For a fault that shows in the site's own files, though an added rule may be its cause.
void admitOneByOne(const Site& site, std::vector<AddedRule>& rules, const std::string& fault) {
  std::vector<AddedRule*> doubted;
  for (AddedRule& rule : rules) {
    if (rule.fault.empty()) doubted.emplace_back(&rule)->fault = fault;
  }
  if (!faultWith(site, rules).empty()) {
    // None is to blame, and whoever plans the site will meet the fault.
    for (AddedRule* rule : doubted) rule->fault.clear();
    return;
  }
  // One may read another, so it takes several rounds.
  const auto admit = [&](AddedRule* rule) {
    rule->fault.clear();
    rule->fault = faultWith(site, rules);
    return rule->fault.empty();
  };
  while (std::erase_if(doubted, admit) > 0) {
  }
}

void setMisfitsAside(const Site& site, std::vector<AddedRule>& rules) {
  for (std::string fault; !(fault = faultWith(site, rules)).empty();) {
    const auto culprit = std::ranges::find_if(rules, [&](const AddedRule& rule) {
      return rule.fault.empty() && fault.starts_with(rule.source->name + ':');
    });
    if (culprit == rules.end()) return admitOneByOne(site, rules, fault);
    culprit->fault = fault;
  }
}

}  // namespace

Site loadSiteWithAddedRules(const fs::path& file) {
  Site site = Site::load(file);
  std::vector<AddedRule> rules = readAddedRules(site);
  if (rules.empty()) return site;
  setMisfitsAside(site, rules);
  return site.withAddedRules(std::move(rules));
}

void checkIsOneRule(const AddedRule& rule) {
  const rules::syntax::Script script = rules::syntax::parse({&rule.source, 1});
  for (const auto* declarations : {&script.streams, &script.tables}) {
    if (declarations->empty()) continue;
    throw Error(declarations->front().name.where, "only a rule file can declare a stream or table");
  }
  if (script.rules.empty()) throw Error({rule.source}, "there is no rule here");
  if (script.rules.size() > 1) throw Error(script.rules[1].name.where, "add one rule at a time");
  const rules::syntax::Name& name = script.rules.front().name;
  if (!equalsIgnoringCase(name.text, rule.name)) {
    throw Error(name.where, fmt::format("this rule must be called {}", quote(rule.name)));
  }
}

void keepAddedRule(const Site& site, const AddedRule& rule) {
  const fs::path file = addedRuleFile(site, rule.name);
  const fs::path unfinished = addedRulesFolder(site) / "unfinished";
  std::error_code cause;
  if (fs::create_directory(addedRulesFolder(site), cause)) syncToDisk(site.data_dir);
  if (cause) failToWrite(file, cause);

  std::ofstream out(unfinished, std::ios::binary);
  out << rule.source->text;
  out.close();
  if (!out) failToWrite(file, {errno, std::generic_category()});
  syncToDisk(unfinished);
  fs::rename(unfinished, file, cause);
  if (cause) failToWrite(file, cause);
  syncToDisk(addedRulesFolder(site));
}

void forgetAddedRule(const Site& site, std::string_view name) {
  const fs::path file = addedRuleFile(site, name);
  std::error_code cause;
  if (fs::remove(file, cause)) syncToDisk(addedRulesFolder(site));
  if (cause) failToWrite(file, cause);
}

}  // namespace edge
