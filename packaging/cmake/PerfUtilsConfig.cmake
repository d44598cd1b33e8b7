# Clients name the target with and without its namespace.
include("${CMAKE_CURRENT_LIST_DIR}/PerfUtilsTargets.cmake")
if(NOT TARGET PerfUtils)
    add_library(PerfUtils INTERFACE IMPORTED)
    get_target_property(_perfutils_include PerfUtils::PerfUtils INTERFACE_INCLUDE_DIRECTORIES)
    set_target_properties(PerfUtils PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${_perfutils_include}"
        INTERFACE_LINK_LIBRARIES PerfUtils::PerfUtils)
    unset(_perfutils_include)
endif()
