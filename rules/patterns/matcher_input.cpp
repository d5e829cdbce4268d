#include <algorithm>

#include "rules/patterns/matcher.h"

namespace edge::rules {

Matcher::Input::Input(Matcher& matcher, const plan::Step& first)
    : matcher_(matcher),
      stream_(matcher.select_.sources[first.slot].stream),
      key_columns_(first.key),
      key_(first.key.size()),
      used_(matcher.select_.sources[first.slot].used.size()),
      held_(matcher.budget_, used_.size()) {
  for (const plan::Step& step : matcher.pattern_.steps) {
    const plan::Source& source = matcher.select_.sources[step.slot];
    if (source.stream != stream_) continue;
    steps_.emplace_back(step.slot, Predicate(source.filter));
    std::ranges::transform(used_, source.used, used_.begin(), std::bit_or<std::uint8_t>());
  }
}

std::vector<Choice> Matcher::Input::choices() const {
  const auto choices_of = [this](Slot slot) {
    return Choice::allOf(matcher_.select_.sources[slot].filter);
  };
  if (matcher_.pattern_.selection == Selection::kStrict) return {};
  std::vector<Choice> common = choices_of(steps_[0].first);
  for (const auto& [slot, filter] : std::span(steps_).subspan(1)) {
    const std::vector<Choice> own = choices_of(slot);
    std::vector<Choice> both;
    for (Choice& choice : common) {
      const auto same = std::ranges::find(own, choice.field, &Choice::field);
      if (same == own.end()) continue;
      choice.values.insert(choice.values.end(), same->values.begin(), same->values.end());
      both.push_back(std::move(choice));
    }
    common = std::move(both);
  }
  return common;
}

void Matcher::Input::onEvent(const Event& event) {
  Slots fitting = 0;
  for (const auto& [slot, filter] : steps_) {
    fitting |= Slots{filter.holdsFor(event, slot, matcher_.frame_)} << slot;
  }
  if (fitting != 0 || matcher_.pattern_.selection == Selection::kStrict)
    matcher_.offer(*this, event, fitting);
}

}  // namespace edge::rules
