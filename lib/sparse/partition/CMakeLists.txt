target_sources(sparsec_sparse PRIVATE
  distribute.cpp graph_parts.cpp move_rows.cpp pattern.cpp pattern_sketch.cpp route.cpp
  row_order.cpp row_runs.cpp)

if(TARGET sparsec_metis)
  target_sources(sparsec_sparse PRIVATE metis.cpp)
  target_link_libraries(sparsec_sparse PRIVATE sparsec_metis)
else()
  target_sources(sparsec_sparse PRIVATE no_metis.cpp)
endif()
