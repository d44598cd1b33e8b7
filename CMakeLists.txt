# For add_subdirectory and FetchContent. The Makefile is the main build, and the folder lists come from it.
cmake_minimum_required(VERSION 3.14...3.25)

file(STRINGS include/timetrace/detail/api.h VERSION REGEX "define TIMETRACE_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" VERSION "${VERSION}")
project(timetrace VERSION ${VERSION} LANGUAGES C)
set(MAJOR ${PROJECT_VERSION_MAJOR})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Makefile include/timetrace/detail/api.h)
include(GNUInstallDirs)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top)
option(TIMETRACE_COMMAND "Build and install the timetrace command" ${is_top})
option(TIMETRACE_INSTALL "Install timetrace's libraries, headers and CMake packages" ON)

# An object library of the sources in these folders.
function(timetrace_objects name)
    list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    add_library(${name} OBJECT ${sources})
    set_target_properties(${name} PROPERTIES
        C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
    target_include_directories(${name} BEFORE PRIVATE src/lib include cwrapper/include)
    target_compile_definitions(${name} PRIVATE _GNU_SOURCE TIMETRACE_BUILDING_LIBRARY_)
    # With no build type CMake would not optimize, and the recorder would distort what it measures.
    target_compile_options(${name} PRIVATE -pthread $<$<CONFIG:>:-O2>)
endfunction()

function(timetrace_objects_from_makefile name root variable)
    file(STRINGS Makefile folders REGEX "^${variable} :=")
    string(REGEX REPLACE ".*:= *" "" folders "${folders}")
    separate_arguments(folders)
    list(TRANSFORM folders PREPEND ${root}/)
    timetrace_objects(${name} ${folders})
endfunction()

function(timetrace_library name type)
    set(objects timetrace_objects)
    if(type STREQUAL SHARED)
        # The Makefile says why the shared library needs objects of its own.
        set(objects ${name}_shared_objects)
        timetrace_objects_from_makefile(${objects} src/lib LIBRARY_FOLDERS)
        target_compile_definitions(${objects} PRIVATE TT_STATIC_TLS)
        target_compile_options(${objects} PRIVATE -ftls-model=initial-exec)
    endif()
    add_library(${name} ${type} $<TARGET_OBJECTS:${objects}> ${ARGN})
    target_include_directories(${name} SYSTEM INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    # A C library has both since glibc 2.34.
    target_link_libraries(${name} PRIVATE -pthread ${CMAKE_DL_LIBS})
endfunction()

timetrace_objects_from_makefile(timetrace_objects src/lib LIBRARY_FOLDERS)
if(BUILD_SHARED_LIBS)
    timetrace_library(timetrace SHARED)
    set_target_properties(timetrace PROPERTIES VERSION ${VERSION} SOVERSION ${MAJOR})
    target_link_options(timetrace PRIVATE
        LINKER:-z,nodelete "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/lib/timetrace.map")
    timetrace_library(timetrace_static STATIC)
    set_target_properties(timetrace_static PROPERTIES OUTPUT_NAME timetrace)
else()
    timetrace_library(timetrace STATIC)
    add_library(timetrace_static INTERFACE)
    target_link_libraries(timetrace_static INTERFACE timetrace)
endif()
set_target_properties(timetrace_static PROPERTIES EXPORT_NAME static)
add_library(timetrace::timetrace ALIAS timetrace)
add_library(timetrace::static ALIAS timetrace_static)

timetrace_objects(timetrace_cwrapper_objects cwrapper/src)
timetrace_library(PerfUtils STATIC $<TARGET_OBJECTS:timetrace_cwrapper_objects>)
target_include_directories(PerfUtils SYSTEM INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cwrapper/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cwrapper/include/PerfUtils>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/PerfUtils>)
target_compile_definitions(PerfUtils INTERFACE $<$<CONFIG:Debug>:TESTING>)
target_compile_features(PerfUtils INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_11>)
add_library(PerfUtils::PerfUtils ALIAS PerfUtils)

if(TIMETRACE_COMMAND)
    timetrace_objects_from_makefile(timetrace_command_objects src/tool COMMAND_FOLDERS)
    target_include_directories(timetrace_command_objects BEFORE PRIVATE src/tool)
    add_executable(timetrace_command $<TARGET_OBJECTS:timetrace_command_objects>)
    set_target_properties(timetrace_command PROPERTIES OUTPUT_NAME timetrace)
    target_link_libraries(timetrace_command PRIVATE timetrace_static m)

    # As in mk/libraries.mk, the command builds without these.
    set(CURSES_NEED_WIDE TRUE)
    find_package(Curses QUIET)
    if(CURSES_FOUND)
        target_compile_definitions(timetrace_command_objects PRIVATE TT_HAS_NCURSES)
        target_include_directories(timetrace_command_objects SYSTEM PRIVATE ${CURSES_INCLUDE_DIRS})
        target_link_libraries(timetrace_command PRIVATE ${CURSES_LIBRARIES})
    endif()
    include(CheckSymbolExists)
    set(CMAKE_REQUIRED_LIBRARIES -ldw -lelf -lz -l:libstdc++.so.6)
    set(CMAKE_REQUIRED_QUIET TRUE)
    check_symbol_exists(dwarf_get_units elfutils/libdwfl.h TIMETRACE_HAS_LIBDW)
    if(TIMETRACE_HAS_LIBDW)
        target_compile_definitions(timetrace_command_objects PRIVATE TT_HAS_LIBDW)
        target_link_libraries(timetrace_command PRIVATE ${CMAKE_REQUIRED_LIBRARIES})
    else()
        message(STATUS "timetrace: without libdw, `run` takes no samples and names no callers")
    endif()
    include(packaging/cmake/waits.cmake)
endif()

include(packaging/cmake/export.cmake)
if(TIMETRACE_INSTALL)
    include(packaging/cmake/install.cmake)
endif()
