# The C libraries whose own builds are for Unix alone, or do far more than is needed, as static libraries.
# SOURCES holds Debian's source packages, and SQLITE the amalgamation of SQLite.
cmake_minimum_required(VERSION 3.22)
project(CLibraries LANGUAGES C)

# library(NAME FOLDER SOURCES pattern... HEADERS name...)
function(library name folder)
  cmake_parse_arguments(PARSE_ARGV 2 "" "" "" "SOURCES;HEADERS")
  list(TRANSFORM _SOURCES PREPEND ${folder}/)
  list(TRANSFORM _HEADERS PREPEND ${folder}/)
  file(GLOB files ${_SOURCES})
  add_library(${name} STATIC ${files})
  install(TARGETS ${name})
  install(FILES ${_HEADERS} TYPE INCLUDE)
endfunction()

string(REPLACE "-O3" "-O2" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

library(z ${SOURCES}/zlib SOURCES *.c HEADERS zlib.h zconf.h)
library(bz2 ${SOURCES}/bzip2 SOURCES blocksort.c bzlib.c *compress.c crctable.c huffman.c randtable.c HEADERS bzlib.h)
library(lz4 ${SOURCES}/lz4/lib SOURCES *.c HEADERS lz4.h lz4hc.h lz4frame.h)
file(CONFIGURE OUTPUT liblz4.pc CONTENT "Name: lz4\nDescription: LZ4\nVersion: 1\nLibs: -L${CMAKE_INSTALL_PREFIX}/lib -llz4\n")
install(FILES ${PROJECT_BINARY_DIR}/liblz4.pc DESTINATION lib/pkgconfig)

library(zstd ${SOURCES}/libzstd/lib SOURCES common/*.c compress/*.c decompress/*.c HEADERS zstd.h zstd_errors.h)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)

library(sqlite3 ${SQLITE} SOURCES sqlite3.c HEADERS sqlite3.h)
target_compile_definitions(sqlite3 PRIVATE SQLITE_ENABLE_COLUMN_METADATA SQLITE_ENABLE_MATH_FUNCTIONS)

set(IBERTY ${SOURCES}/libiberty)
add_subdirectory(../ports/libiberty libiberty)
