find_package(Catch2 REQUIRED)

# Only the product's warnings are errors.
set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)

# Optimizing the tests themselves takes far longer than it saves.
set(unoptimized $<IF:$<CXX_COMPILER_ID:MSVC>,/Od,-O0>)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test-support STATIC ${support})
target_link_libraries(test-support PUBLIC cli generator Catch2::Catch2 fmt::fmt
  PRIVATE SQLite::SQLite3 ZLIB::ZLIB LibArchive::LibArchive)
target_compile_options(test-support PRIVATE ${unoptimized})
add_executable(stand-in support/stand_in/main.cpp)
target_link_libraries(stand-in PRIVATE platform)
set_source_files_properties(support/files.cpp support/stand_in/main.cpp
  PROPERTIES COMPILE_DEFINITIONS WARPLINE_SOURCE="${PROJECT_SOURCE_DIR}")

# A test program, and one CTest entry for each of its files. Most of a test's time in the compiler and the linter goes to
# its headers, so a dozen files are compiled as one unit. Each stands in a namespace of its own, after all their headers.
function(warpline_tests name main)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX ${other_system})
  add_executable(${name} ${main} ${sources})
  target_link_libraries(${name} PRIVATE test-support nlohmann_json::nlohmann_json)
  target_compile_options(${name} PRIVATE ${unoptimized})
  target_precompile_headers(${name} PRIVATE support/catch.h <fmt/format.h> <nlohmann/json.hpp> <filesystem> <functional> <map> <random>)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${WARPLINE_UNITY} UNITY_BUILD_MODE GROUP UNITY_BUILD_UNIQUE_ID TEST_FILE
    UNITY_BUILD_CODE_BEFORE_INCLUDE "#include \"${CMAKE_CURRENT_BINARY_DIR}/${name}.h\"\nnamespace TEST_FILE {"
    UNITY_BUILD_CODE_AFTER_INCLUDE "}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  set(includes "")
  set(count 0)
  foreach(source ${sources})
    file(STRINGS ${source} lines REGEX "^#include ")
    list(APPEND includes ${lines})
    math(EXPR unit "${count} / 12")
    math(EXPR count "${count} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
  list(SORT includes)
  list(REMOVE_DUPLICATES includes)
  list(JOIN includes "\n" includes)
  file(CONFIGURE OUTPUT ${name}.h CONTENT "#pragma once\n${includes}\n")
  foreach(source ${sources})
    get_filename_component(file ${source} NAME_WE)
    add_test(NAME ${file} COMMAND ${name} --filenames-as-tags --warn NoAssertions "[#${file}]")
    set_tests_properties(${file} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "No test cases matched;No tests ran")
  endforeach()
endfunction()

warpline_tests(core-tests main.cpp occupancy/*_test.cpp timeline/*_test.cpp importers/*_test.cpp app/cli/*_test.cpp app/files/*_test.cpp
  app/recorder/*_test.cpp bench/*_test.cpp ci/*_test.cpp fuzz/*_test.cpp platform/*_test.cpp)

add_dependencies(core-tests warpline stand-in)
if(NOT WIN32)
  add_test(NAME manual_commands COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/docs/check_manual.py ${PROJECT_BINARY_DIR})
  # These need what ./dev test-tools installs, and are skipped without it. The Python is the one that has Debian's pandas.
  find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
  set(remote ${CMAKE_CURRENT_SOURCE_DIR}/remote)
  add_test(NAME ssh_test COMMAND ${SYSTEM_PYTHON} -B ${remote}/ssh_test.py $<TARGET_FILE:warpline>)
  add_test(NAME python_test COMMAND ${SYSTEM_PYTHON} -B ${remote}/python_test.py $<TARGET_FILE:warpline>)
  add_test(NAME mcp_test COMMAND sh -c "command -v node >/dev/null || exit 77; exec node \"$@\"" sh ${remote}/mcp_test.cjs $<TARGET_FILE:warpline>)
  set_tests_properties(ssh_test python_test mcp_test PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endif()
if(TARGET warpline-recorder)
  add_executable(nvtx-program app/cli/posix/nvtx_program.cpp)
  target_include_directories(nvtx-program SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
  target_link_libraries(nvtx-program PRIVATE ${CMAKE_DL_LIBS})
  set_source_files_properties(app/cli/posix/record_test.cpp PROPERTIES COMPILE_DEFINITIONS WARPLINE_NVTX_PROGRAM="nvtx-program")
  add_dependencies(core-tests nvtx-program)
  if(NOT WARPLINE_SANITIZE)
    target_sources(core-tests PRIVATE injected/injected_test.cpp)
    target_link_libraries(core-tests PRIVATE injected)
    add_test(NAME injected_test COMMAND core-tests --filenames-as-tags "[#injected_test]")
    add_library(python-probe MODULE injected/python_probe.cpp)
    target_link_libraries(python-probe PRIVATE injected recorder-names)
    target_compile_options(python-probe PRIVATE -O0 -fno-omit-frame-pointer)
    target_link_options(python-probe PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
    add_test(NAME host_samples
      COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/injected/host_samples.py $<TARGET_FILE:warpline> $<TARGET_FILE:python-probe>)
  endif()
endif()

add_library(generator STATIC bench/generator.cpp bench/report_writer.cpp)
target_link_libraries(generator PUBLIC store PRIVATE fmt::fmt SQLite::SQLite3 PkgConfig::LZ4)
target_include_directories(generator SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})

add_library(fuzz-targets STATIC fuzz/targets.cpp fuzz/file_targets.cpp fuzz/${this_system}/system_targets.cpp)
target_link_libraries(fuzz-targets PUBLIC test-support)
target_link_libraries(core-tests PRIVATE fuzz-targets)
# It is compiled in every build, so that it is checked, but links only with libFuzzer.
add_library(fuzz-entry OBJECT fuzz/fuzzer.cpp)
target_link_libraries(fuzz-entry PUBLIC fuzz-targets)
if(WARPLINE_SANITIZE MATCHES fuzzer)
  add_executable(warpline-fuzzer $<TARGET_OBJECTS:fuzz-entry>)
  target_link_libraries(warpline-fuzzer PRIVATE fuzz-targets)
  target_link_options(warpline-fuzzer PRIVATE -fsanitize=fuzzer)
endif()

if(WARPLINE_GUI)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  warpline_tests(window-tests views/main.cpp views/*_test.cpp app/gui/*_test.cpp)
  target_sources(window-tests PRIVATE views/test_window.cpp)
  target_link_libraries(window-tests PRIVATE generator gui Qt6::Test)
  target_precompile_headers(window-tests PRIVATE <QtWidgets> <QTest>)
  add_dependencies(window-tests warpline)

  find_package(benchmark QUIET)
  if(benchmark_FOUND AND NOT WIN32)
    # It compiles its helpers itself. Linking test-support would put unoptimized copies of inline functions into the product.
    add_executable(warpline-bench EXCLUDE_FROM_ALL bench/growth_bench.cpp bench/harness.cpp bench/import_bench.cpp bench/window_bench.cpp
      support/files.cpp support/scene.cpp support/snapshots.cpp support/traces.cpp)
    target_link_libraries(warpline-bench PRIVATE generator gui benchmark::benchmark fmt::fmt Qt6::Test SQLite::SQLite3 ZLIB::ZLIB)
  endif()
endif()
