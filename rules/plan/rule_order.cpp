#include "rules/plan/rule_order.h"

#include <algorithm>
#include <map>

#include "core/text.h"

namespace edge::rules::plan {
namespace {

struct RuleNode {
  const syntax::Rule* rule = nullptr;
  std::vector<RuleNode*> readers;
  std::size_t unplaced_reads = 0;
};

/// By name in lower case.
using RuleGraph = std::map<std::string, RuleNode>;

[[noreturn]] void refuseCycle(const RuleGraph& graph) {
  const auto unplaced = [&](const syntax::Name& name) {
    const auto found = graph.find(lowerCase(name.text));
    return found != graph.end() && found->second.unplaced_reads > 0;
  };
  const auto next_read = [&](const syntax::Name& name) {
    return &*std::ranges::find_if(graph.at(lowerCase(name.text)).rule->reads, unplaced);
  };
  const syntax::Name* read = nullptr;
  for (const auto& [name, node] : graph) {
    if (read == nullptr && node.unplaced_reads > 0) read = &node.rule->name;
  }
  // Every rule that is left reads another such, so this many steps end inside a cycle.
  for (std::size_t step = 0; step <= graph.size(); ++step) read = next_read(*read);
  std::string path = read->text;
  const syntax::Name* next = read;
  do {
    next = next_read(*next);
    constexpr std::size_t kLongestPath = 200;
    if (path.size() < kLongestPath || next == read) path += " reads " + next->text;
  } while (next != read);
  throw Error(read->where, "rules cannot read each other in a cycle: " + path);
}

}  // namespace

std::vector<const syntax::Rule*> inRunningOrder(std::span<const syntax::Rule> rules) {
  RuleGraph graph;
  for (const syntax::Rule& rule : rules) graph[lowerCase(rule.name.text)].rule = &rule;
  std::vector<RuleNode*> level;
  for (auto& [name, node] : graph) {
    for (const syntax::Name& read : node.rule->reads) {
      if (const auto found = graph.find(lowerCase(read.text)); found != graph.end()) {
        found->second.readers.push_back(&node);
        ++node.unplaced_reads;
      }
    }
    if (node.unplaced_reads == 0) level.push_back(&node);
  }
  std::vector<const syntax::Rule*> ordered;
  while (!level.empty()) {
    std::ranges::sort(level, {}, [](RuleNode* node) { return lowerCase(node->rule->name.text); });
    for (const RuleNode* node : std::exchange(level, {})) {
      ordered.push_back(node->rule);
      for (RuleNode* reader : node->readers) {
        if (--reader->unplaced_reads == 0) level.push_back(reader);
      }
    }
  }
  if (ordered.size() < rules.size()) refuseCycle(graph);
  return ordered;
}

}  // namespace edge::rules::plan
