# Compiler settings shared by all targets, and the functions that declare a layer.

add_library(sparsec_settings INTERFACE)
target_include_directories(sparsec_settings INTERFACE
  "${PROJECT_SOURCE_DIR}/lib" "${PROJECT_SOURCE_DIR}")
target_compile_definitions(sparsec_settings INTERFACE
  SPARSEC_HAS_CUDA=$<BOOL:${SPARSEC_HAS_CUDA}>
  SPARSEC_HAS_OPENCL=$<BOOL:${SPARSEC_HAS_OPENCL}>)
target_compile_options(sparsec_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;$<$<BOOL:${SPARSEC_WERROR}>:-Werror>>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;-lineinfo>")
if(SPARSEC_SANITIZE)
  # Checks of every pointer are slow to compile, and ASan stops most bad ones when they are used.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=null,object-size,pointer-overflow,vptr
                 -fno-sanitize-recover=all)
  target_compile_options(sparsec_settings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")
  target_link_options(sparsec_settings INTERFACE ${sanitizers})
endif()

# Adds sources that are written once for all back ends: the host compiler builds their CPU bodies,
# and nvcc builds their CUDA bodies through a one-line .cu file.
function(sparsec_portable_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(SPARSEC_HAS_CUDA)
    foreach(source IN LISTS ARGN)
      set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/${source}.cu")
      file(CONFIGURE OUTPUT "${wrapper}"
           CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n")
      target_sources(${target} PRIVATE "${wrapper}")
    endforeach()
  endif()
endfunction()

# Compiles the target's sources in each folder as one file, which parses their headers and
# instantiates their templates once. So their private names must differ. A source with flags of its
# own stays apart.
function(sparsec_unite target)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${SPARSEC_UNITY}
    UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_AFTER_INCLUDE "#undef SPARSEC_INSTANTIATE")
  # GCC takes the included sources for headers, and objects to their private types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(base ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${base}")
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
                                PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Declares the library sparsec_<name>. ON is the layer below; USES are libraries that stay private.
function(sparsec_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;ON;USES")
  add_library(sparsec_${name} STATIC ${layer_SOURCES})
  target_link_libraries(sparsec_${name} PUBLIC sparsec_settings ${layer_ON} PRIVATE ${layer_USES})
endfunction()
