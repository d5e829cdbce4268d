#pragma once

#include <array>

#include "core/observation.h"
#include "core/reader_names.h"

/// Raw observations as the fields of their streams, in the order that the Catalog gives.
namespace edge {

std::array<Value, 9> fieldsOf(const Read& read, const Value& reader_name);
std::array<Value, 3> fieldsOf(const Input& input, const ReaderNames& readers);
std::array<Value, 2> fieldsOf(const Reading& reading);
std::array<Value, 3> fieldsOf(const Health& health);

inline Event rawEvent(StreamId stream, Time time, std::span<const Value> fields) {
  return {.stream = stream, .time = time, .start = time, .end = time, .fields = fields};
}

}  // namespace edge
