# The library that `warpline record` injects. It needs only the Toolkit's headers: CUPTI is loaded at run time.
find_package(CUDAToolkit 12 QUIET)
set(roots ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_ROOT} $ENV{CUDA_PATH} /usr/local/cuda)
find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${roots} PATH_SUFFIXES include extras/CUPTI/include)
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${roots} PATH_SUFFIXES include)
find_library(CUPTI_LIBRARY NAMES cupti libcupti.so.13 libcupti.so.12 HINTS ${CUDAToolkit_LIBRARY_DIR} ${roots}
  PATH_SUFFIXES lib64 lib extras/CUPTI/lib64)
if(NOT CUDAToolkit_FOUND OR NOT CUPTI_INCLUDE_DIR OR NOT NVTX_INCLUDE_DIR OR NOT CUPTI_LIBRARY)
  message(NOTICE "The CUDA Toolkit 12 or 13, with CUPTI and NVTX, was not found, so `warpline record` will not work.")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(warpline-recorder MODULE ${sources} ../output_name.cpp)
get_filename_component(cupti_folder ${CUPTI_LIBRARY} DIRECTORY)
target_compile_definitions(warpline-recorder PRIVATE WARPLINE_CUPTI_FOLDER="${cupti_folder}")
target_include_directories(warpline-recorder SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR} ${NVTX_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(warpline-recorder PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# With its own C++ library it does not care which one the program has; and its thread outlives any dlclose.
target_link_options(warpline-recorder PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:--no-undefined)
if(WARPLINE_SANITIZE)
  # It is loaded into programs that have no sanitizer's runtime.
  target_compile_options(warpline-recorder PRIVATE -fno-sanitize=all)
  target_link_options(warpline-recorder PRIVATE -fno-sanitize=all)
endif()
set_target_properties(warpline-recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  UNITY_BUILD ${WARPLINE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(warpline warpline-recorder)
