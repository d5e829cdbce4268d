#include "tests/rules/reference/evaluate.h"

#include <algorithm>

#include "tests/rules/reference/select_run.h"

namespace edge::reference {
namespace {

/// 0 for a declared stream, 1 for a rule that reads only those, and so on.
int depthOf(const std::string& name, const Site& site) {
  const auto rule = std::ranges::find(site.rules, name, &Rule::name);
  if (rule == site.rules.end()) return 0;
  int deepest = 0;
  for (const std::string& read : rule->reads) deepest = std::max(deepest, depthOf(read, site));
  return deepest + 1;
}

/// For how long a row makes an equal one a duplicate. The least covers only its own time.
Duration duplicateSpan(const Select& select) {
  if (select.pattern || select.aggregates) return 1us;
  const auto has_window = [](const Relation& relation) { return relation.window.exists(); };
  if (std::ranges::count_if(select.from, has_window) > 1) return 1us;
  const Window& window = select.from[0].window;
  return window.slide > 0s ? 1us : std::max<Duration>(window.range, 1us);
}

/// Notes `row` in `earlier` either way.
bool isDuplicate(const Row& row, Duration span, std::vector<Row>& earlier) {
  const bool found = std::ranges::any_of(earlier, [&](const Row& other) {
    return row.time - other.time < span && other.fields == row.fields;
  });
  earlier.push_back(row);
  return found;
}

class RuleRun {
 public:
  RuleRun(const Rule& rule, const Tables& tables, int& serial)
      : rule_(rule), past_{tables}, earlier_by_select_(rule.selects.size()) {
    for (const Select& select : rule.selects) {
      selects_.emplace_back(select, past_, serial);
      union_span_ = std::max(union_span_, duplicateSpan(select));
    }
  }

  const Rule& rule() const { return rule_; }

  /// Without an event, the second `now` begins.
  std::vector<Row> take(const Row* event, Time now) {
    past_.now = now;
    std::vector<Row> rows;
    for (std::size_t i = 0; i < selects_.size(); ++i) {
      const Select& select = rule_.selects[i];
      for (const Row& row : event ? selects_[i].onEvent(*event) : selects_[i].onSecond()) {
        if (select.distinct && isDuplicate(row, duplicateSpan(select), earlier_by_select_[i])) {
          continue;
        }
        if (rule_.union_all || !isDuplicate(row, union_span_, earlier_)) rows.push_back(row);
      }
    }
    if (event != nullptr) past_.events.push_back(event);
    return rows;
  }

 private:
  const Rule& rule_;
  Past past_;
  std::deque<SelectRun> selects_;
  Duration union_span_{};
  std::vector<std::vector<Row>> earlier_by_select_;
  std::vector<Row> earlier_;
};

class SiteRun {
 public:
  explicit SiteRun(const Site& site) : tables_(site.tables) {
    std::map<std::pair<int, std::string>, const Rule*> in_order;
    for (const Rule& rule : site.rules) in_order[{depthOf(rule.name, site), rule.name}] = &rule;
    for (const auto& [rank, rule] : in_order) rules_.emplace_back(*rule, tables_, serial_);
  }

  void take(const Input& input) {
    if (input.what == Input::What::kEvent) {
      runRules(&keep(input.row), input.row.time);
    } else if (input.what != Input::What::kWait) {
      tables_.apply(input);
    }
  }

  /// Without an event, the second `now` begins.
  void runRules(const Row* event, Time now) {
    Rows inputs{event};
    std::vector<std::pair<const Write*, const Row*>> writes;
    for (RuleRun& run : rules_) {
      const Rule& rule = run.rule();
      for (const Row* input : Rows(inputs)) {
        if (input != nullptr && std::ranges::count(rule.reads, input->stream) == 0) continue;
        for (Row& row : run.take(input, now)) {
          row.stream = rule.name;
          inputs.push_back(&keep(row));
          output_.push_back(row);
          if (rule.write) writes.emplace_back(&*rule.write, inputs.back());
        }
      }
    }
    for (const auto& [write, row] : writes) tables_.apply(*write, *row);
  }

  const std::vector<Row>& output() const { return output_; }

 private:
  const Row& keep(const Row& event) {
    events_.emplace_back(event).serial = ++serial_;
    return events_.back();
  }

  Tables tables_;
  int serial_ = 0;
  std::deque<RuleRun> rules_;
  std::deque<Row> events_;
  std::vector<Row> output_;
};

}  // namespace

std::vector<Row> evaluate(const Site& site) {
  if (site.inputs.empty()) return {};
  SiteRun run(site);
  auto input = site.inputs.begin();
  // A row can be delayed, stay in a window and then wait for an alarm's FOR.
  Time last = input->row.time;
  for (Time now = last; input != site.inputs.end() || now <= last + 3 * kLongestWait; now += 1s) {
    const std::size_t rows_before = run.output().size();
    run.runRules(nullptr, now);
    if (run.output().size() > rows_before) last = now;
    for (; input != site.inputs.end() && input->row.time == now; ++input) {
      run.take(*input);
      last = now;
    }
  }
  return run.output();
}

}  // namespace edge::reference
