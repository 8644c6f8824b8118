target_sources(sparsec_nbody PRIVATE
  convert_particles.cpp gadget_attributes.cpp gadget_binary.cpp gadget_hdf5.cpp id_order.cpp
  particle_file.cpp particle_ids.cpp piece_set.cpp snapshot.cpp snapshot_index.cpp table_columns.cpp
  table_facts.cpp table_fields.cpp table_layout.cpp table_reader.cpp table_writer.cpp tipsy_ids.cpp
  tipsy_reader.cpp tipsy_writer.cpp)
