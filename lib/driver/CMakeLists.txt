sparsec_layer(driver
  SOURCES
    config/quantity.cpp
    config/schema.cpp
    config/settings.cpp
    config/toml_depth.cpp
    config/toml_values.cpp
    config/value_checker.cpp
    describe_file.cpp
    describe_particles.cpp
    diagnostics.cpp
    file_kind.cpp
    jobs/jobs.cpp
    jobs/file_settings.cpp
    jobs/memory_estimates.cpp
    jobs/nbody_diagnostics.cpp
    jobs/nbody_forces.cpp
    jobs/nbody_forecast.cpp
    jobs/nbody_models.cpp
    jobs/nbody_options.cpp
    jobs/nbody_parts.cpp
    jobs/nbody_simulation.cpp
    jobs/part_settings.cpp
    jobs/potential_settings.cpp
    jobs/solve_forecast.cpp
    jobs/solve_inputs.cpp
    jobs/solve_options.cpp
    jobs/solve_simulation.cpp
    jobs/stepping_simulation.cpp
    jobs/system_size.cpp
    jobs/time_options.cpp
    jobs/timeline.cpp
    jobs/unit_settings.cpp
    machine.cpp
    progress.cpp
    record.cpp
    rerun.cpp
    result_files.cpp
    run_folder.cpp
    simulation.cpp
    slurm.cpp
    solution_file.cpp
    step_loop.cpp
    stop_conditions.cpp
    summary.cpp
    trace_file.cpp
    usage.cpp
  ON sparsec_sparse sparsec_nbody
  USES tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)

set_source_files_properties(summary.cpp PROPERTIES
  COMPILE_DEFINITIONS SPARSEC_VERSION="${PROJECT_VERSION}")
