# A project that exports a target of its own can link ours only if they are exported too.
set(packages ${CMAKE_INSTALL_LIBDIR}/cmake)

install(TARGETS timetrace timetrace_static EXPORT timetrace)
install(EXPORT timetrace NAMESPACE timetrace:: FILE timetraceConfig.cmake DESTINATION ${packages}/timetrace)
configure_file(packaging/cmake/version.cmake.in timetraceConfigVersion.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/timetraceConfigVersion.cmake DESTINATION ${packages}/timetrace)

install(TARGETS PerfUtils EXPORT PerfUtils)
install(EXPORT PerfUtils NAMESPACE PerfUtils:: FILE PerfUtilsTargets.cmake DESTINATION ${packages}/PerfUtils)
install(FILES packaging/cmake/PerfUtilsConfig.cmake DESTINATION ${packages}/PerfUtils)

install(DIRECTORY include/ cwrapper/include/PerfUtils TYPE INCLUDE)
if(TIMETRACE_COMMAND)
    install(TARGETS timetrace_command)
endif()
