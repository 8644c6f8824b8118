sparsec_layer(core SOURCES log.cpp text.cpp ON fmt::fmt)
