# Defines the target sparsec_metis if METIS is there. It comes with no file that describes it.

if(SPARSEC_METIS)
  find_path(METIS_INCLUDE_DIR metis.h PATH_SUFFIXES metis)
  find_library(METIS_LIBRARY metis)
  if(METIS_INCLUDE_DIR AND METIS_LIBRARY)
    add_library(sparsec_metis UNKNOWN IMPORTED)
    set_target_properties(sparsec_metis PROPERTIES
      IMPORTED_LOCATION "${METIS_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${METIS_INCLUDE_DIR}")
  else()
    message(NOTICE "METIS was not found: building without partitions by graph.")
  endif()
endif()
