# Defines `EmbeddedFiles edge::<function>()`, which gives the files of `folder` that match the
# patterns after it. The source is written when CMake runs, which a change to a file sets off.
function(edge_embed target function folder)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${folder} ${patterns})
  string(REPEAT "." 96 line)
  set(entries "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
    file(READ ${folder}/${name} hex HEX)
    file(SIZE ${folder}/${name} size)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(REGEX REPLACE "(${line})" "\\1\"\n\"" escaped "${escaped}")
    string(APPEND entries "{\"${name}\", {\n\"${escaped}\", ${size}}},\n")
  endforeach()

  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
// NOLINTBEGIN
#include "edge-agent/embedded_files.h"
#pragma GCC diagnostic ignored "-Woverlength-strings"
namespace edge {
EmbeddedFiles @function@() {
static constexpr EmbeddedFile kFiles[] = {
@entries@};
return kFiles;
}
}
// NOLINTEND
]])
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
