# A script, run at every build: writes the commit of SOURCE into the header OUTPUT, which it leaves
# alone if that has not changed.

# `git archive` puts the commit here.
set(commit "$Format:%h$")
if(commit MATCHES "Format")
  set(commit "")
  # An unpacked copy may lie within the repository of another project.
  if(EXISTS "${SOURCE}/.git")
    execute_process(COMMAND git -C "${SOURCE}" describe --always --dirty=-modified --exclude=*
                    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
endif()
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "#define SPARSEC_COMMIT \"${commit}\"\n")
