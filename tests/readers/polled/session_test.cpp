#include "tests/readers/polled/family.h"

namespace edge::readers::polled {
namespace {

const std::string kFirmware = r2000Frame("0172 0109");
const std::string kSelected = r2000Frame("0174 10");
const std::string kSummary = r2000Frame("0189 00 0011 00000005");
const std::string kAskForTags = r2000Frame("FF89 01");

TEST_CASE("a polled reader is asked for each antenna and its inputs, a command at a time") {
  Polled reader("r2000", "antennas = [1, 4]\ninputs = [2]\npower_dbm = 30");
  CHECK(reader.answer(kFirmware) == r2000Frame("FF66 1E"));
  CHECK(reader.answer(r2000Frame("0166 10")) == r2000Frame("FF74 00"));
  CHECK(reader.answer(kSelected) == kAskForTags);
  CHECK(reader.health() == "");
  CHECK(reader.answer(tagFrame("r2000", kCarton)) == "");
  CHECK(reader.health() == "dock up");
  CHECK(reader.answer(kSummary) == r2000Frame("FF60"));
  CHECK(reader.answer(r2000Frame("0160 0000")) == r2000Frame("FF74 03"));
  reader.answer(kSelected);
  reader.answer(r2000Frame("0189 22"));
  CHECK(reader.health() == "dock:4 down: not connected");
  CHECK(reader.answer(r2000Frame("0160 0101")) == "");
  const auto input = std::get<Input>(reader.others.back());
  CHECK((input.port == 2 && input.state));
  reader.wait(20ms);
  CHECK(reader.sentHex() == r2000Frame("FF74 00"));
}

TEST_CASE("a stall does not count as time in which a polled reader was looking") {
  Polled reader("r2000");
  reader.answer(kFirmware);
  reader.answer(kSelected);
  reader.wait(1900ms);
  reader.answer(kSummary);
  CHECK(reader.progress == test::at(0));
  reader.answer(kSelected);
  reader.answer(kSummary);
  CHECK(reader.progress == test::at(0) + 1900ms);
}

TEST_CASE("a polled reader is not blamed for the time in which the agent did not ask") {
  Polled reader("r2000");
  reader.answer(kFirmware);
  reader.now += 1min;
  CHECK(reader.answer(kSelected) == kAskForTags);
}

TEST_CASE("an antenna that could not be selected is not read in another's name") {
  Polled reader("r2000", "antennas = [2, 3]");
  reader.answer(kFirmware);
  CHECK(reader.answer(r2000Frame("0174 47")) == r2000Frame("FF74 02"));
}

TEST_CASE("a polled reader that does not read is given up, with the likely cause") {
  Polled mute("r2000");
  mute.wait(5s);
  CHECK(mute.conversation->failure() == "no answer to an inventory for 5s");

  Polled garbled("chafon");
  garbled.hearHex("F0F0F0F0F0F0F0F0");
  garbled.wait(5s);
  CHECK(garbled.conversation->failure().value().ends_with("check the driver and the baud rate"));
  CHECK(garbled.progress == kLongAgo);

  Polled weak("r2000", "power_dbm = 10");
  CHECK(weak.answer(kFirmware) == r2000Frame("FF76 0A0A0A0A"));
  weak.answer(r2000Frame("0176 48"));
  CHECK(weak.conversation->failure() == "it refused power_dbm = 10 (command 76, code 48)");
}

TEST_CASE("an output waits for the running command, goes before the next, and is tried again") {
  const std::string lamp_on = r2000Frame("FF61 0301");
  Polled reader("r2000");
  reader.answer(kFirmware);
  reader.conversation->setOutput(3, true);
  CHECK(reader.answer("") == "");
  CHECK(reader.answer(kSelected) == lamp_on);
  reader.wait(1500ms);
  CHECK(reader.sentHex() == lamp_on + lamp_on + kAskForTags);
  CHECK(reader.dropped("refused_output") == 1);

  reader.conversation->setOutput(3, false);
  CHECK(reader.conversation->close() > 0s);
  CHECK(reader.answer(kSummary) == r2000Frame("FF61 0300"));
  CHECK_FALSE(reader.conversation->failure());
  CHECK(reader.answer(r2000Frame("0161 10")) == "");
  CHECK(reader.conversation->failure());
}

TEST_CASE("outputs are set in the order given, so that green is out before red is lit") {
  Polled reader("r2000");
  reader.answer(kFirmware);
  reader.conversation->setOutput(4, false);
  reader.conversation->setOutput(3, true);
  CHECK(reader.answer(kSelected) == r2000Frame("FF61 0400"));
  CHECK(reader.answer(r2000Frame("0161 10")) == r2000Frame("FF61 0301"));
}

TEST_CASE("a command for all outputs never has one at a level that nobody asked for") {
  Polled reader("chafon");
  reader.conversation->setOutput(2, false);
  reader.conversation->setOutput(3, false);
  reader.answer(chafonFrame("0021 00 0224 09 03 4E00 1E 0A"));
  // 1 and 4 are high, as at power-on.
  CHECK(reader.answer(chafonFrame("0001 FB")) == chafonFrame("FF46 09"));
}

}  // namespace
}  // namespace edge::readers::polled
