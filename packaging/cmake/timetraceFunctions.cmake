# Makes whatever links the target compile with function hooks. src/tool/launch/compiler.c has the same flags, and
# gives the reasons for them.
function(timetrace_add_function_flags target)
    set(clang -finstrument-functions-after-inlining -fno-omit-frame-pointer -fno-optimize-sibling-calls
        -fasynchronous-unwind-tables)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
        set(gcc -finstrument-functions -fno-omit-frame-pointer -fno-optimize-sibling-calls
            -fasynchronous-unwind-tables -fplt -fno-partial-inlining -fno-ipa-icf
            --param=max-inline-recursive-depth-auto=0 --param=max-inline-recursive-depth=0)
    else()
        set(gcc -fprofile -mfentry -minstrument-return=call -fno-optimize-sibling-calls -fasynchronous-unwind-tables
            -fno-partial-inlining -fno-ipa-icf)
    endif()
    foreach(language C CXX)
        set_property(TARGET ${target} APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
            "$<$<AND:$<COMPILE_LANGUAGE:${language}>,$<${language}_COMPILER_ID:GNU>>:${gcc}>"
            "$<$<AND:$<COMPILE_LANGUAGE:${language}>,$<NOT:$<${language}_COMPILER_ID:GNU>>>:${clang}>")
    endforeach()
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS
        "$<$<OR:$<C_COMPILER_ID:GNU>,$<CXX_COMPILER_ID:GNU>>:${gcc}>"
        -Wl,--build-id,--eh-frame-hdr,-u,tt_function_hooks_start)
endfunction()
