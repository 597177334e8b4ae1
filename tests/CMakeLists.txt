find_package(Catch2 REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test-support STATIC ${support})
target_link_libraries(test-support PUBLIC cli generator Catch2::Catch2 fmt::fmt
  PRIVATE SQLite::SQLite3 ZLIB::ZLIB LibArchive::LibArchive)
target_compile_options(test-support PRIVATE -O0)
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS WARPLINE_SOURCE="${PROJECT_SOURCE_DIR}")

# A test program, and one CTest entry for each of its files.
function(warpline_tests name main)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name} ${main} ${sources})
  target_link_libraries(${name} PRIVATE test-support nlohmann_json::nlohmann_json)
  # Optimizing the tests themselves takes far longer than it saves.
  target_compile_options(${name} PRIVATE -O0)
  target_precompile_headers(${name} PRIVATE support/catch.h <fmt/format.h> <nlohmann/json.hpp> <filesystem> <functional> <map> <random>)
  foreach(source ${sources})
    get_filename_component(file ${source} NAME_WE)
    add_test(NAME ${file} COMMAND ${name} --filenames-as-tags --warn NoAssertions "[#${file}]")
    set_tests_properties(${file} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "No test cases matched;No tests ran")
  endforeach()
endfunction()

warpline_tests(core-tests main.cpp occupancy/*_test.cpp timeline/*_test.cpp importers/*_test.cpp app/cli/*_test.cpp app/files/*_test.cpp
  app/recorder/*_test.cpp bench/*_test.cpp ci/*_test.cpp fuzz/*_test.cpp)

add_dependencies(core-tests warpline)
add_test(NAME manual_commands COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/docs/check_manual.py ${PROJECT_BINARY_DIR})
if(TARGET warpline-recorder)
  add_executable(nvtx-program app/cli/nvtx_program.cpp)
  target_include_directories(nvtx-program SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
  target_link_libraries(nvtx-program PRIVATE ${CMAKE_DL_LIBS})
  set_source_files_properties(app/cli/record_test.cpp PROPERTIES COMPILE_DEFINITIONS WARPLINE_NVTX_PROGRAM="nvtx-program")
  add_dependencies(core-tests nvtx-program)
endif()

add_library(generator STATIC bench/generator.cpp bench/report_writer.cpp)
target_link_libraries(generator PUBLIC platform PRIVATE fmt::fmt SQLite::SQLite3 PkgConfig::LZ4)
target_include_directories(generator SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})

add_library(fuzz-targets STATIC fuzz/targets.cpp fuzz/file_targets.cpp)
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
  if(benchmark_FOUND)
    add_executable(warpline-bench EXCLUDE_FROM_ALL bench/harness.cpp bench/import_bench.cpp bench/window_bench.cpp)
    target_link_libraries(warpline-bench PRIVATE generator gui benchmark::benchmark fmt::fmt Qt6::Test)
  endif()
endif()
