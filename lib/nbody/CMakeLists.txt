sparsec_layer(nbody
  SOURCES
    conservation.cpp
    fault.cpp
    files/id_order.cpp
    files/snapshot.cpp
    files/table_fields.cpp
    files/table_layout.cpp
    files/table_reader.cpp
    gravity/direct_gravity.cpp
    gravity/force_error.cpp
    integrators/integrator.cpp
    models/hernquist.cpp
    models/plummer.cpp
    models/sampling.cpp
    models/uniform_sphere.cpp
    particles.cpp
  ON sparsec_io)
