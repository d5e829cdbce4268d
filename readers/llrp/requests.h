#pragma once

#include <cstdint>
#include <string>

#include "readers/llrp/capabilities.h"
#include "readers/llrp/options.h"
#include "readers/llrp/writer.h"

namespace edge::readers::llrp {

/// The id of the one ROSpec, or inventory job, that we give a reader.
inline constexpr std::uint32_t kOurRoSpec = 1;

/// A message for the reader, but for its id.
struct Request {
  MessageType type;
  /// Completes "the reader refused to ...".
  std::string purpose;
  Bytes body;
};

/// Everything that we ask of a reader. Settings go in messages of their own, since a reader
/// refuses a whole message for one parameter that it lacks.
namespace request {

Request getCapabilities();
Request enableImpinjExtensions();
Request resetConfig();
Request deleteAccessSpecs();
Request deleteRoSpecs();
Request setKeepalive(Duration period);
Request enableEvents();
Request enableInputs(std::uint16_t count);
Request getConfig(ConfigPart part);
Request addRoSpec(const Options& options, const Capabilities& reader, bool impinj_extensions);
Request enableRoSpec();
Request startRoSpec();
Request setOutput(std::uint16_t port, bool state);
Request closeConnection();

}  // namespace request
}  // namespace edge::readers::llrp
