#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/log.h"
#include "core/recording/format.h"
#include "core/text.h"
#include "edge-agent/api/bodies.h"
#include "edge-agent/api/parts.h"
#include "edge-agent/api/recent_rows.h"
#include "edge-agent/api/stream_feed.h"
#include "edge-agent/journal/history.h"
#include "edge-agent/live/added_rules.h"
#include "rules/plan/relations.h"
#include "rules/syntax/lexer.h"

namespace edge::api {
namespace {

constexpr std::size_t kMostAddedRules = 100;

auto findByName(auto& rules, std::string_view name) {
  return std::ranges::find_if(
      rules, [name](const auto& rule) { return equalsIgnoringCase(rule.name, name); });
}

bool runsAsAdded(const Site& site, std::string_view name) {
  const auto added = findByName(site.added_rules, name);
  return added != site.added_rules.end() && added->fault.empty();
}

Json ruleJson(const rules::RuleStats& rule, const Site& site) {
  return {{"name", rule.name},
          {"text", rule.text},
          {"origin", runsAsAdded(site, rule.name) ? "api" : "file"},
          {"rows_in", rule.rows_in},
          {"rows_out", rule.rows_out},
          {"state_bytes", rule.state_bytes},
          {"drops", rule.drops},
          {"cost_seconds", std::chrono::duration<double>(rule.cost).count()}};
}

bool isBareSelect(const std::shared_ptr<const Source>& source) {
  return equalsIgnoringCase(rules::syntax::Lexer(source).nextStatement().front().text, "SELECT");
}

/// Gives a bare SELECT its name.
AddedRule addedRuleOf(const std::shared_ptr<const Source>& sent) {
  AddedRule rule{sent->name, sent};
  if (isBareSelect(sent)) {
    rule.source = std::make_shared<const Source>(
        Source{sent->name, fmt::format("CREATE RULE \"{}\" AS\n{}", sent->name, sent->text)});
  }
  return rule;
}

/// The warnings about `sent`. These and any Error have the lines and columns of that very text.
std::vector<std::string> tryOut(const Site& site, const std::shared_ptr<const Source>& sent) {
  const journal::Understudy understudy(site, {.rules = {.draft = sent}});
  std::vector<std::string> warnings = understudy.pipeline.warnings();
  std::erase_if(warnings, [&](const auto& line) { return !line.starts_with(sent->name + ':'); });
  return warnings;
}

/// The fault is the disk's, and not the request's.
std::function<void()> asStorageStep(std::function<void()> write) {
  return [write = std::move(write)] {
    try {
      write();
    } catch (const Error& error) {
      throw Unavailable(error.what());
    }
  };
}

class RuleRoutes final : public Extension {
 public:
  explicit RuleRoutes(Control& agent) : agent_(agent) {}

  std::vector<Route> routes() override {
    const std::string one = "/api/v1/rules/{name}";
    return {{"GET", "/api/v1/rules", Access::kRead, [this](const Request&) { return list(); }},
            {"GET", one, Access::kRead, std::bind_front(&RuleRoutes::show, this)},
            {"PUT", one, Access::kChange, std::bind_front(&RuleRoutes::put, this)},
            {"DELETE", one, Access::kChange, std::bind_front(&RuleRoutes::remove, this)}};
  }

  Observer* observer() override { return &recent_; }

 private:
  net::HttpResponse list() {
    Json running = Json::array();
    Json set_aside = Json::array();
    agent_.inspect([&](const Pipeline& pipeline) {
      const auto site = agent_.site();
      for (const auto& rule : pipeline.engine().stats()) running.push_back(ruleJson(rule, *site));
      for (const AddedRule& rule : site->added_rules) {
        if (rule.fault.empty()) continue;
        set_aside.push_back(
            {{"name", rule.name}, {"text", rule.source->text}, {"error", rule.fault}});
      }
    });
    return jsonResponse({{"rules", std::move(running)}, {"set_aside", std::move(set_aside)}});
  }

  net::HttpResponse show(const Request& request) {
    const std::string& name = request.part("name");
    Json shown;
    Schema columns;
    Calendar calendar;
    std::vector<OwnedEvent> rows;
    agent_.inspect([&](const Pipeline& pipeline) {
      const std::vector<rules::RuleStats> all = pipeline.engine().stats();
      const auto rule = findByName(all, name);
      const auto stream = pipeline.catalog().find(name);
      if (rule == all.end() || !stream) {
        throw Refusal(404, fmt::format("no rule {} runs{}", quote(name),
                                       didYouMean(name, pipeline.engine().ruleNames())));
      }
      shown = ruleJson(*rule, *agent_.site());
      shown["plan"] = pipeline.engine().explain(rule->name);
      columns = pipeline.catalog()[*stream];
      calendar = pipeline.calendar();
      rows = recent_.of(rule->name);
    });
    Json& recent = shown["recent"] = Json::array();
    for (const auto& row : rows)
      recent.push_back(recording::eventJson(row.view(), columns, calendar));
    return jsonResponse(shown);
  }

  /// An added rule must not hide a stream that the site's own rules read.
  void checkIsFree(const Site& site, const std::string& name) {
    if (runsAsAdded(site, name)) return;
    bool is_taken = std::ranges::count(kPublishedStreams, lowerCase(name)) > 0 ||
                    rules::plan::isBuiltInTable(name);
    agent_.inspect([&](const Pipeline& pipeline) {
      is_taken = is_taken || pipeline.catalog().find(name) ||
                 std::ranges::any_of(pipeline.engine().tableStats(), [&](const auto& stats) {
                   return equalsIgnoringCase(stats.table->name, name);
                 });
    });
    if (!is_taken) return;
    throw Refusal(409, fmt::format("{} is built in, or is in a rule file", quote(name)));
  }

  net::HttpResponse put(const Request& request) {
    const std::string& name = request.part("name");
    if (!isPublishableName(name)) throw Error("a name is 1 to 64 letters, digits, _ or -");
    const auto sent = Body(request, {"text"}).ruleText(name);
    AddedRule rule = addedRuleOf(sent);
    if (rule.source == sent) checkIsOneRule(rule);
    checkIsFree(*agent_.site(), name);
    const std::vector<std::string> warnings = tryOut(*agent_.site(), sent);
    checkIsOneRule(rule);

    bool is_new = false;
    // The site's files are not read again: they may hold an edit that is not finished.
    const auto with_rule = [&] {
      const auto site = agent_.site();
      std::vector<AddedRule> rules = site->added_rules;
      const auto former = findByName(rules, name);
      is_new = former == rules.end();
      if (!is_new) {
        rule.name = former->name;
        rules.erase(former);
      }
      if (rules.size() >= kMostAddedRules) {
        throw Refusal(409, fmt::format("at most {} rules can be added", kMostAddedRules));
      }
      rules.insert(std::ranges::upper_bound(rules, rule.name, {}, &AddedRule::name), rule);
      return site->withAddedRules(std::move(rules));
    };
    agent_.reconfigure(with_rule, asStorageStep([&] { keepAddedRule(*agent_.site(), rule); }));
    log::info("http: {} {} the rule {}", request.http().peer.host, is_new ? "added" : "replaced",
              name);
    return jsonResponse({{"name", name}, {"warnings", warnings}}, is_new ? 201 : 200);
  }

  net::HttpResponse remove(const Request& request) {
    std::string name = request.part("name");
    const auto without_rule = [&] {
      const auto site = agent_.site();
      std::vector<AddedRule> rules = site->added_rules;
      const auto rule = findByName(rules, name);
      if (rule == rules.end()) {
        checkIsFree(*site, name);
        throw Refusal(404, fmt::format("no rule {} was added", quote(name)));
      }
      name = rule->name;
      rules.erase(rule);
      return site->withAddedRules(std::move(rules));
    };
    try {
      agent_.reconfigure(without_rule,
                         asStorageStep([&] { forgetAddedRule(*agent_.site(), name); }));
    } catch (const Unavailable&) {
      throw;
    } catch (const Error& error) {
      throw Refusal(409, fmt::format("the site does not work without it: {}", error.what()));
    }
    log::info("http: {} removed the rule {}", request.http().peer.host, name);
    return jsonResponse({{"name", name}});
  }

  Control& agent_;
  RecentRows recent_;
};

}  // namespace

std::unique_ptr<Extension> makeRuleRoutes(Control& agent) {
  return std::make_unique<RuleRoutes>(agent);
}

}  // namespace edge::api
