#include "core/raw_events.h"

namespace edge {
namespace {

template <typename Hundredths>
Value wholeUnits(const std::optional<Hundredths>& hundredths) {
  return hundredths ? Value::ofReal(*hundredths / 100.0) : Value();
}

Value unlessZero(std::uint32_t number) { return number != 0 ? Value::ofInteger(number) : Value(); }

}  // namespace

std::array<Value, 9> fieldsOf(const Read& read, const Value& reader_name) {
  return {reader_name,
          Value::ofInteger(read.antenna),
          Value::ofEpc(read.epc),
          wholeUnits(read.centi_dbm),
          wholeUnits(read.centi_degrees),
          unlessZero(read.frequency_khz),
          unlessZero(read.count),
          read.pc ? Value::ofInteger(*read.pc) : Value(),
          read.tid};
}

std::array<Value, 3> fieldsOf(const Input& input, const ReaderNames& readers) {
  return {Value::ofText(readers[input.reader]), Value::ofInteger(input.port),
          Value::ofBoolean(input.state)};
}

std::array<Value, 2> fieldsOf(const Reading& reading) {
  return {Value::ofText(reading.sensor), Value::ofReal(reading.value)};
}

std::array<Value, 3> fieldsOf(const Health& health) {
  return {Value::ofText(health.source), Value::ofText(health.state),
          health.reason.empty() ? Value() : Value::ofText(health.reason)};
}

}  // namespace edge
