# The library that `warpline record` injects. It needs only the Toolkit's headers: CUPTI is loaded at run time.
find_package(CUDAToolkit 12 QUIET)
set(roots ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_ROOT} $ENV{CUDA_PATH} /usr/local/cuda)
find_path(CUPTI_INCLUDE_DIR cupti_range_profiler.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${roots} PATH_SUFFIXES include extras/CUPTI/include)
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${roots} PATH_SUFFIXES include)
find_library(CUPTI_LIBRARY NAMES cupti libcupti.so.13 libcupti.so.12 HINTS ${CUDAToolkit_LIBRARY_DIR} ${roots}
  PATH_SUFFIXES lib64 lib extras/CUPTI/lib64)
if(NOT CUDAToolkit_FOUND OR NOT CUPTI_INCLUDE_DIR OR NOT NVTX_INCLUDE_DIR OR NOT CUPTI_LIBRARY)
  message(NOTICE "The CUDA Toolkit 12.8 or later, with CUPTI and NVTX, was not found, so `warpline record` will not work.")
  return()
endif()

find_path(LIBUNWIND_INCLUDE_DIR libunwind.h REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
set(shared base/text names/call_kind names/cpp_name names/demangle names/kernel_class names/kernel_name
  names/posix/own_stack)
list(TRANSFORM shared REPLACE ".+" "${PROJECT_SOURCE_DIR}/timeline/\\0.cpp")
add_library(recorder-names OBJECT ${shared} ../output_name.cpp)
target_link_libraries(recorder-names PUBLIC iberty)
set_source_files_properties(${PROJECT_SOURCE_DIR}/timeline/names/demangle.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The tests link these too.
add_library(injected OBJECT ${sources})
get_filename_component(cupti_folder ${CUPTI_LIBRARY} DIRECTORY)
set(WARPLINE_CUPTI_FOLDER ${cupti_folder}/ CACHE STRING "Where the recorder looks for CUPTI first, with a final slash, or nothing")
target_compile_definitions(injected PRIVATE WARPLINE_CUPTI_FOLDER="${WARPLINE_CUPTI_FOLDER}")
target_include_directories(injected SYSTEM PUBLIC ${CUPTI_INCLUDE_DIR} ${NVTX_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(injected SYSTEM PRIVATE ${LIBUNWIND_INCLUDE_DIR})
target_link_libraries(injected PUBLIC rt Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(injected recorder-names PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ${WARPLINE_UNITY}
  UNITY_BUILD_BATCH_SIZE 0)
add_library(warpline-recorder MODULE)
target_link_libraries(warpline-recorder PRIVATE injected recorder-names)
# With its own C++ library it does not care which one the program has; and its thread outlives any dlclose. Its
# functions are bound at once, since some run on the small stack of a child of posix_spawn.
target_link_options(warpline-recorder PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:-z,now LINKER:--no-undefined)
if(WARPLINE_SANITIZE)
  # It is loaded into programs that have no sanitizer's runtime.
  target_compile_options(injected PRIVATE -fno-sanitize=all)
  target_compile_options(recorder-names PRIVATE -fno-sanitize=all)
  target_link_options(warpline-recorder PRIVATE -fno-sanitize=all)
endif()
set_target_properties(warpline-recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(warpline warpline-recorder)
