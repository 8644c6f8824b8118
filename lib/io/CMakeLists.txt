sparsec_layer(io
  SOURCES archive.cpp checkpoint.cpp checkpoint_store.cpp checksum.cpp conversion.cpp files.cpp
          folder_lock.cpp gzip.cpp hdf5_arrays.cpp hdf5_reader.cpp hdf5_writer.cpp input.cpp room.cpp
          tar.cpp text_file.cpp text_scan.cpp
  ON sparsec_comm
  USES HDF5::HDF5 ZLIB::ZLIB)
target_compile_definitions(sparsec_io PRIVATE ZLIB_CONST)
