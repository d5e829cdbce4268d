#pragma once

#include <cstddef>
#include <cstdint>

/// The numbers of LLRP 1.0.1, and of Impinj's extensions, that we use.
namespace edge::readers::llrp {

inline constexpr std::uint16_t kPlainPort = 5084;
inline constexpr std::uint16_t kTlsPort = 5085;

/// A frame starts with three zero bits, three of version and ten of type; its length; and its id.
inline constexpr std::size_t kHeaderBytes = 10;
inline constexpr int kTypeBits = 10;
inline constexpr std::uint16_t kTypeMask = (1 << kTypeBits) - 1;
inline constexpr std::uint16_t kVersion101 = 1;
inline constexpr std::uint16_t kVersion11 = 2;

/// Flags are packed from the top of their byte.
inline constexpr std::uint8_t kTopBit = 0x80;

enum class MessageType : std::uint16_t {
  kGetCapabilities = 1,
  kGetConfig = 2,
  kSetConfig = 3,
  kCloseConnectionResponse = 4,
  kGetCapabilitiesResponse = 11,
  kGetConfigResponse = 12,
  kSetConfigResponse = 13,
  kCloseConnection = 14,
  kAddRoSpec = 20,
  kDeleteRoSpec = 21,
  kStartRoSpec = 22,
  kStopRoSpec = 23,
  kEnableRoSpec = 24,
  kDisableRoSpec = 25,
  kDeleteAccessSpec = 41,
  kReport = 61,
  kKeepalive = 62,
  kNotification = 63,
  kEnableEventsAndReports = 64,
  kKeepaliveAck = 72,
  kError = 100,
  kCustom = 1023,
};

/// The type that answers `request`, unless kError does.
constexpr MessageType answerTo(MessageType request) {
  if (request == MessageType::kCloseConnection) return MessageType::kCloseConnectionResponse;
  if (request == MessageType::kCustom) return request;
  return static_cast<MessageType>(static_cast<std::uint16_t>(request) + 10);
}

/// Those below kFirstTlv are TV parameters: one byte of type, and a size that the type implies.
enum class ParameterType : std::uint16_t {
  kUnknown = 0,
  kAntennaId = 1,
  kFirstSeenUtc = 2,
  kFirstSeenUptime = 3,
  kLastSeenUtc = 4,
  kLastSeenUptime = 5,
  kPeakRssi = 6,
  kChannelIndex = 7,
  kTagSeenCount = 8,
  kPc = 12,
  kEpc96 = 13,

  kUtcTimestamp = 128,
  kUptime = 129,
  kGeneralCapabilities = 137,
  kReceiveSensitivityEntry = 139,
  kAntennaAirProtocol = 140,
  kGpioCapabilities = 141,
  kRegulatoryCapabilities = 143,
  kUhfBandCapabilities = 144,
  kPowerEntry = 145,
  kFrequencyInformation = 146,
  kHopTable = 147,
  kFixedFrequencyTable = 148,
  kRoSpec = 177,
  kRoBoundarySpec = 178,
  kRoSpecStartTrigger = 179,
  kRoSpecStopTrigger = 182,
  kAiSpec = 183,
  kAiSpecStopTrigger = 184,
  kInventoryParameterSpec = 186,
  kGpoWriteData = 219,
  kKeepaliveSpec = 220,
  kAntennaProperties = 221,
  kAntennaConfiguration = 222,
  kRfTransmitter = 224,
  kGpiState = 225,
  kRoReportSpec = 237,
  kReportContentSelector = 238,
  kTagReportData = 240,
  kEpcData = 241,
  kEventNotificationSpec = 244,
  kEventNotificationState = 245,
  kNotificationData = 246,
  kGpiEvent = 248,
  kRoSpecEvent = 249,
  kBufferLevelEvent = 250,
  kBufferOverflowEvent = 251,
  kExceptionEvent = 252,
  kAntennaEvent = 255,
  kConnectionAttemptEvent = 256,
  kConnectionCloseEvent = 257,
  kStatus = 287,
  kParameterError = 289,
  kModeTable = 328,
  kModeEntry = 329,
  kInventoryCommand = 330,
  kRfControl = 335,
  kSingulationControl = 336,
  kEpcMemorySelector = 348,
  kCustom = 1023,
};
inline constexpr std::uint16_t kFirstTlv = 128;
inline constexpr std::size_t kTlvHeaderBytes = 4;
inline constexpr std::size_t kEpc96Bits = 96;

/// What GET_READER_CONFIG asks for.
enum class ConfigPart : std::uint8_t {
  kAll = 0,
  kAntennaProperties = 2,
  kKeepaliveSpec = 8,
  kGpiStates = 9,
};

/// What a ConnectionAttemptEvent says.
enum class Attempt : std::uint16_t {
  kAccepted = 0,
  kReaderHasDialledOut = 1,
  kAnotherClientIsConnected = 2,
  kFailed = 3,
  /// Sent to the client that is connected, when another tries.
  kAnotherClientTried = 4,
};

/// What a ReaderEventNotificationSpec can switch on.
enum class EventKind : std::uint16_t {
  kGpi = 1,
  kRoSpec = 2,
  kBufferLevel = 3,
  kException = 4,
  kAntenna = 8,
};

/// The id that stands for every antenna, or every ROSpec.
inline constexpr std::uint16_t kEvery = 0;
inline constexpr std::uint8_t kGen2Protocol = 1;
inline constexpr std::uint8_t kNoTrigger = 0;
inline constexpr std::uint8_t kPeriodicKeepalive = 1;

namespace impinj {

inline constexpr std::uint32_t kVendor = 25882;

/// Subtypes of custom messages.
inline constexpr std::uint8_t kEnableExtensions = 21;
inline constexpr std::uint8_t kEnableExtensionsResponse = 22;

/// Subtypes of custom parameters.
inline constexpr std::uint32_t kSearchMode = 23;
inline constexpr std::uint32_t kContentSelector = 50;
inline constexpr std::uint32_t kEnableTid = 51;
inline constexpr std::uint32_t kEnablePhase = 52;
inline constexpr std::uint32_t kEnableRssi = 53;
inline constexpr std::uint32_t kTid = 55;
inline constexpr std::uint32_t kPhase = 56;
inline constexpr std::uint32_t kRssi = 57;

inline constexpr std::uint32_t kPhaseStepsPerTurn = 4096;

}  // namespace impinj

inline constexpr std::uint32_t kCentiDegreesPerTurn = 36000;

}  // namespace edge::readers::llrp
