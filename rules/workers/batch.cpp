#include "rules/workers/batch.h"

#include <algorithm>
#include <future>

namespace edge::rules::workers {
namespace {

constexpr std::size_t kFewestInputsForThreads = 64;

constexpr bool isInputStep(std::size_t step) { return step % 2 == 1; }

}  // namespace

void Batch::run(std::span<const std::unique_ptr<Strand>> strands, Time now,
                const Audience& audience) {
  const auto launch =
      inputs_.size() < kFewestInputsForThreads ? std::launch::deferred : std::launch::async;
  std::vector<std::size_t> reached(strands.size());
  for (std::size_t told = 0; told <= 2 * inputs_.size();) {
    std::vector<std::future<std::size_t>> others;
    for (std::size_t strand = 1; strand < strands.size(); ++strand) {
      others.push_back(
          std::async(launch, &Batch::work, this, std::ref(*strands[strand]), reached[strand], now));
    }
    reached[0] = work(*strands[0], reached[0], now);
    for (std::size_t other = 0; other < others.size(); ++other)
      reached[other + 1] = others[other].get();
    for (const std::size_t by_all = std::ranges::min(reached); told < by_all; ++told) {
      tell(strands, told, audience);
    }
  }
  audience.on_reached(now);
  inputs_.clear();
}

std::size_t Batch::work(Strand& strand, std::size_t step, Time now) const {
  Dispatcher& dispatcher = strand.services.dispatcher;
  for (; step <= 2 * inputs_.size() && !strand.ledger.isFull(); ++step) {
    strand.ledger.setStep(step);
    if (isInputStep(step)) {
      dispatcher.push(inputs_[step / 2]);
    } else {
      dispatcher.advanceTo(step / 2 < inputs_.size() ? inputs_[step / 2].time : now);
    }
  }
  return step;
}

void Batch::tell(std::span<const std::unique_ptr<Strand>> strands, std::size_t step,
                 const Audience& audience) const {
  if (isInputStep(step)) {
    const Event input = inputs_[step / 2];
    audience.on_reached(input.time);
    audience.ledger.on_row(input);
  }
  for (;;) {
    Ledger* first = nullptr;
    for (const auto& strand : strands) {
      Ledger& ledger = strand->ledger;
      if (ledger.isTold() || ledger.nextTurn().step != step) continue;
      if (first == nullptr || ledger.nextTurn() < first->nextTurn()) first = &ledger;
    }
    if (first == nullptr) return;
    if (!isInputStep(step)) audience.on_reached(first->nextTurn().time - 1us);
    first->tellNext(audience.ledger);
  }
}

}  // namespace edge::rules::workers
