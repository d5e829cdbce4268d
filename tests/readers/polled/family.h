#pragma once

#include <boost/crc.hpp>

#include <numeric>
#include <string>

#include "core/text.h"
#include "readers/chafon/protocol.h"
#include "readers/polled/session.h"
#include "readers/r200/protocol.h"
#include "readers/r2000/protocol.h"
#include "tests/readers/link/bench.h"

namespace edge::readers::polled {

inline const std::string kCarton = "3074257BF7194E4000001A85";

/// A session with a reader of one family, which has just sent its first request.
struct Polled : link::Bench {
  explicit Polled(const std::string& family, const std::string& keys = "",
                  const chafon::Settings& settings = {})
      : options(Options::parse(Setting::parse(keys), {8, 4, 33})) {
    std::unique_ptr<Protocol> protocol = std::make_unique<chafon::Protocol>(options, settings);
    if (family == "r200") protocol = std::make_unique<r200::Protocol>(options, std::nullopt);
    if (family == "r2000") protocol = std::make_unique<r2000::Protocol>(options, 255);
    conversation = std::make_unique<Session>(std::move(protocol), options, reporter, now);
    hear({});
  }

  /// Gives what is sent in return.
  std::string answer(const std::string& hex) {
    sentHex();
    hearHex(hex);
    return sentHex();
  }

  Options options;
};

/// These put a length and a checksum around `hex`, which starts at the address or the type.
inline std::string chafonFrame(const std::string& hex) {
  Bytes bytes = link::bytesOfHex("00" + hex);
  bytes[0] = static_cast<std::uint8_t>(bytes.size() + 1);
  const auto crc = boost::crc<16, 0x1021, 0xFFFF, 0, true, true>(bytes.data(), bytes.size());
  bytes.push_back(static_cast<std::uint8_t>(crc));
  bytes.push_back(static_cast<std::uint8_t>(crc >> 8));
  return toHex(bytes);
}

inline std::string r200Frame(const std::string& hex) {
  Bytes bytes = link::bytesOfHex(hex.substr(0, 4) + "0000" + hex.substr(4));
  bytes[3] = static_cast<std::uint8_t>(bytes.size() - 4);
  bytes.push_back(static_cast<std::uint8_t>(std::accumulate(bytes.begin(), bytes.end(), 0)));
  return "AA" + toHex(bytes) + "DD";
}

inline std::string r2000Frame(const std::string& hex) {
  Bytes bytes = link::bytesOfHex("A000" + hex);
  bytes[1] = static_cast<std::uint8_t>(bytes.size() - 1);
  bytes.push_back(static_cast<std::uint8_t>(-std::accumulate(bytes.begin(), bytes.end(), 0)));
  return toHex(bytes);
}

/// For an EPC of 96 bits.
inline std::string tagFrame(const std::string& family, const std::string& epc) {
  if (family == "r200") return r200Frame("0222 C7 3000" + epc + "0000");
  if (family == "r2000") return r2000Frame("0189 8C 3000" + epc + "37");
  return chafonFrame("0001 03 04 01 0C" + epc + "64");
}

}  // namespace edge::readers::polled
