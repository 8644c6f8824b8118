# Defines the target sparsec_hwloc. pkg-config only gives hints: a cluster may lack it, and it
# garbles a prefix that has a space or a quote.

set(HWLOC_ROOT "" CACHE PATH "Where hwloc is installed; empty: search for it")
if(HWLOC_ROOT)
  set(places PATHS "${HWLOC_ROOT}" NO_DEFAULT_PATH)
else()
  pkg_check_modules(hwloc QUIET hwloc)
  set(places HINTS ${hwloc_INCLUDEDIR} ${hwloc_LIBDIR})
endif()
find_path(HWLOC_INCLUDE_DIR hwloc.h ${places} PATH_SUFFIXES include REQUIRED)
find_library(HWLOC_LIBRARY hwloc ${places}
             PATH_SUFFIXES "lib/${CMAKE_LIBRARY_ARCHITECTURE}" lib64 lib REQUIRED)

file(STRINGS "${HWLOC_INCLUDE_DIR}/hwloc.h" api_version REGEX "^#define HWLOC_API_VERSION ")
if(api_version STRLESS "#define HWLOC_API_VERSION 0x00020100")
  message(FATAL_ERROR "The hwloc in ${HWLOC_INCLUDE_DIR} is older than 2.1.")
endif()

add_library(sparsec_hwloc UNKNOWN IMPORTED)
set_target_properties(sparsec_hwloc PROPERTIES
  IMPORTED_LOCATION "${HWLOC_LIBRARY}"
  INTERFACE_INCLUDE_DIRECTORIES "${HWLOC_INCLUDE_DIR}")
