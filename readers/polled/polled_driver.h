#pragma once

#include <functional>
#include <memory>

#include "readers/link/endpoint.h"
#include "readers/polled/options.h"
#include "readers/polled/protocol.h"

namespace edge::readers::polled {

/// `make_protocol` is called for each connection, with options that outlive the protocol.
std::unique_ptr<Driver> makePolledDriver(
    const Setting& table, ReaderId id, Counters& counters, const link::EndpointDefaults& defaults,
    const Equipment& equipment,
    std::function<std::unique_ptr<Protocol>(const Options&)> make_protocol);

}  // namespace edge::readers::polled
