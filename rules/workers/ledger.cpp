#include "rules/workers/ledger.h"

namespace edge::rules::workers {

void Ledger::onEvent(const Event& row) {
  entries_.push_back({{step_, *now_, row.stream}});
  tape_.add(row);
}

void Ledger::onMatch(Emitter& emitter, const Match& match) {
  entries_.push_back({{step_, *now_, match.row.stream},
                      Kind::kMatch,
                      match.state,
                      &emitter,
                      match.arguments.size()});
  tape_.add(match.row, match.arguments, match.key);
}

void Ledger::onProblem(std::string_view line) {
  const Value text = Value::ofText(line);
  entries_.push_back({{step_, *now_}, Kind::kProblem});
  tape_.add({.fields = {&text, 1}});
}

void Ledger::tellNext(const Audience& audience) {
  const Entry& entry = entries_[told_];
  const Event row = tape_[told_];
  if (entry.kind == Kind::kRow) {
    audience.on_row(row);
  } else if (entry.kind == Kind::kProblem) {
    audience.on_problem(row.fields[0].text());
  } else {
    const std::span<const Value> extra = tape_.extraOf(told_);
    entry.emitter->emit(
        {row, extra.first(entry.arguments), extra.subspan(entry.arguments), entry.state});
  }
  if (++told_ < entries_.size()) return;
  entries_.clear();
  tape_.clear();
  told_ = 0;
}

}  // namespace edge::rules::workers
