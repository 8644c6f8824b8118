sparsec_layer(io
  SOURCES archive.cpp checkpoint.cpp checksum.cpp files.cpp hdf5_reader.cpp hdf5_writer.cpp
          text_file.cpp
  ON sparsec_comm
  USES HDF5::HDF5 ZLIB::ZLIB)
