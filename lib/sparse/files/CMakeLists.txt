target_sources(sparsec_sparse PRIVATE
  load_system.cpp
  market_header.cpp
  market_reader.cpp
  vector_writer.cpp)
