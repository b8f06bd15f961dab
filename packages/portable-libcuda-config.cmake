# find_package(portable-libcuda) gives the target portable-libcuda::cuda. It has no headers: cuda.h is the toolkit's.
if(NOT TARGET portable-libcuda::cuda)
  get_filename_component(portable-libcuda_LIBRARY_DIR "${CMAKE_CURRENT_LIST_DIR}/../../zluda" ABSOLUTE)
  add_library(portable-libcuda::cuda SHARED IMPORTED)
  set_target_properties(portable-libcuda::cuda PROPERTIES
    IMPORTED_LOCATION "${portable-libcuda_LIBRARY_DIR}/libcuda.so"
    IMPORTED_SONAME libcuda.so.1)
endif()
