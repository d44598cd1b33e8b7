set(packages ${CMAKE_INSTALL_LIBDIR}/cmake)

install(TARGETS timetrace timetrace_static timetrace_functions EXPORT timetrace)
install(EXPORT timetrace NAMESPACE timetrace:: FILE timetraceConfig.cmake DESTINATION ${packages}/timetrace)
install(FILES ${PROJECT_BINARY_DIR}/timetraceConfigVersion.cmake DESTINATION ${packages}/timetrace)

install(TARGETS PerfUtils EXPORT PerfUtils)
install(EXPORT PerfUtils NAMESPACE PerfUtils:: FILE PerfUtilsTargets.cmake DESTINATION ${packages}/PerfUtils)
install(FILES packaging/cmake/PerfUtilsConfig.cmake packaging/cmake/PerfUtilsConfigVersion.cmake
    DESTINATION ${packages}/PerfUtils)

install(FILES include/timetrace.h TYPE INCLUDE)
install(DIRECTORY include/timetrace cwrapper/include/PerfUtils TYPE INCLUDE)
if(TIMETRACE_COMMAND)
    install(TARGETS timetrace_command)
endif()
if(TARGET timetrace_waits)
    install(TARGETS timetrace_waits DESTINATION ${CMAKE_INSTALL_BINDIR}/../libexec/timetrace)
endif()
