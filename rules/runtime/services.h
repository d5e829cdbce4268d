#pragma once

#include "core/calendar.h"
#include "core/counters.h"
#include "core/problems.h"
#include "rules/plan/plan.h"
#include "rules/runtime/dispatcher.h"
#include "rules/runtime/impairments.h"
#include "rules/state/timers.h"

namespace edge::rules {

/// What all the rules and tables of one engine share.
struct Services {
  const plan::Program& program;
  const Calendar& calendar;
  Counters& counters;
  ProblemSink problems;
  Meter::Stopwatch stopwatch;
  bool reads_are_withheld = false;
  Timers timers{};
  Impairments impairments{program};
  Dispatcher dispatcher{timers, program.feeds.size(), {program.rules.size(), stopwatch}};
};

}  // namespace edge::rules
