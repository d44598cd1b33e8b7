# The library that `timetrace run --waits` preloads. mk/waits.mk gives the reasons for its flags.
unset(CMAKE_REQUIRED_LIBRARIES)
check_symbol_exists(__GLIBC__ features.h TIMETRACE_HAS_GLIBC)
check_symbol_exists(__x86_64__ features.h TIMETRACE_IS_X86_64)
if(NOT TIMETRACE_HAS_GLIBC)
    return()
endif()

timetrace_objects_from_makefile(timetrace_companion_objects src/lib LIBRARY_FOLDERS)
timetrace_objects(timetrace_waits_objects src/hooks/waits)
foreach(objects timetrace_companion_objects timetrace_waits_objects)
    target_compile_definitions(${objects} PRIVATE TT_STATIC_TLS)
    target_compile_options(${objects} PRIVATE -ftls-model=initial-exec)
endforeach()
target_include_directories(timetrace_waits_objects BEFORE PRIVATE src/hooks)
target_compile_options(timetrace_waits_objects PRIVATE -fno-plt -fasynchronous-unwind-tables
    -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS -U_TIME_BITS)

add_library(timetrace_companion STATIC $<TARGET_OBJECTS:timetrace_companion_objects>)
add_library(timetrace_waits MODULE $<TARGET_OBJECTS:timetrace_waits_objects>)
set_target_properties(timetrace_waits PROPERTIES OUTPUT_NAME timetrace-waits
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(timetrace_waits PRIVATE timetrace_companion -pthread ${CMAKE_DL_LIBS})
target_link_options(timetrace_waits PRIVATE LINKER:-z,nodelete,-z,now,--gc-sections,--exclude-libs,ALL)
if(TIMETRACE_IS_X86_64)
    target_link_options(timetrace_waits PRIVATE
        "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/hooks/waits/versions.map")
endif()
add_dependencies(timetrace_command timetrace_waits)
