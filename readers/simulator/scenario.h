#pragma once

#include <string_view>
#include <vector>

#include "readers/simulator/activity.h"

namespace edge::readers::simulator {

/// Builds the layout of the scenario called `name` on an empty stage, and gives its activities.
/// Throws Error when there is no such scenario.
std::vector<Activity> setUpScenario(std::string_view name, Stage& stage);

}  // namespace edge::readers::simulator
