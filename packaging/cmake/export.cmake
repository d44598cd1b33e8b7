# The packages in the build tree. A project that exports a target of its own can link ours only if they are exported too.
export(TARGETS timetrace timetrace_static timetrace_functions
    NAMESPACE timetrace:: FILE timetraceConfig.cmake)
configure_file(packaging/cmake/version.cmake.in timetraceConfigVersion.cmake @ONLY)

export(TARGETS PerfUtils NAMESPACE PerfUtils:: FILE PerfUtils/PerfUtilsTargets.cmake)
file(COPY packaging/cmake/PerfUtilsConfig.cmake packaging/cmake/PerfUtilsConfigVersion.cmake
    DESTINATION PerfUtils)
