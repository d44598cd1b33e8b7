/* gcc calls __fentry__ before a function's prologue and __return__ after its epilogue, and expects every
 * register but the flags to stay as it was. clang calls the __cyg pair as it would
 * any function. All four are assembly, since a muted one must be a few instructions in any build. */
#include "functions/hooks.h"

#if defined(__x86_64__) && defined(__LP64__)

#include <cpuid.h>
#include <stdbool.h>

#include "format/code.h"
#include "timetrace/detail/record.h"

_Static_assert(offsetof(struct TimeTraceDetail_hooks, slots) == 8 &&
                   offsetof(struct TimeTraceDetail_hooks, gate_place) == 16 &&
                   offsetof(struct TimeTraceDetail_hooks, control) == 24 &&
                   offsetof(struct TimeTraceDetail_hooks, known_place) == 32 &&
                   offsetof(struct TimeTraceDetail_thread, block) == 8 &&
                   offsetof(struct tt_block, used) == 8 && offsetof(struct tt_block, stamp_high) == 12 &&
                   TT_BLOCK_HEADER_SIZE == 64 && TT_BLOCK_WORDS == 1008 && TT_FUNCTION_EVENT_WORDS == 3 &&
                   TIMETRACE_BUSY_ == 2 && TIMETRACE_ON_ == 1 && TT_HOOK_RETURN == 1 &&
                   TT_LARGEST_FRAME == 0x1000000,
               "the numbers in the assembly");

__attribute__((used)) TT_HIDDEN bool tt_hooks_has_xsave;

__asm__(".pushsection .text\n"

        ".macro hook_start name\n"
        "    .globl \\name\n"
        "    .hidden \\name\n"
        "    .type \\name, @function\n"
        "    .p2align 6\n"
        "\\name:\n"
        "    .cfi_startproc\n"
        ".endm\n"

        ".macro hook_end name\n"
        "    .cfi_endproc\n"
        "    .size \\name, . - \\name\n"
        ".endm\n"

        /* Leaves the slot's address in r11, and the flags of comparing it with 0. */
        ".macro find_slot\n"
        "    mov (%rsp), %r11\n"
        "    and tt_function_hooks(%rip), %r11\n"
        "    add tt_function_hooks+8(%rip), %r11\n"
        "    cmpl $0, (%r11)\n"
        ".endm\n"

        /* The steps of gate.h. Changes rax, rcx, rdx, r8, r9, r10 and r11. Goes to `refused` with the control
         * word in r8 if it has recorded nothing. */
        ".macro record frame, refused\n"
        "    mov tt_function_hooks+24(%rip), %r8\n"
        "    mov (%r8), %r8\n"
        "    mov (%r11), %r11d\n"
        "    test %r11d, %r11d\n"
        "    jle \\refused\n"
        "    mov tt_function_hooks+32(%rip), %rcx\n"
        "    mov tt_function_hooks+16(%rip), %rax\n"
        "    cmp (%rax), %rcx\n"
        "    jne \\refused\n"
        "    cmp %r8, %fs:(%rcx)\n"
        "    jne \\refused\n"
        "    movq $2, %fs:(%rcx)\n"
        "    mov %fs:8(%rcx), %r9\n"
        "    mov 8(%r9), %r10d\n"
        "    cmp $1008-3, %r10d\n"
        "    ja \\refused\\()_inside\n"
        "    rdtsc\n"
        "    cmp 12(%r9), %edx\n"
        "    jne \\refused\\()_inside\n"
        "    mov %r11d, 64(%r9,%r10,4)\n"
        "    mov %eax, 68(%r9,%r10,4)\n"
        "    mov \\frame, 72(%r9,%r10,4)\n"
        "    add $3, %r10d\n"
        "    mov %r10d, 8(%r9)\n"
        "    mov %r8, %fs:(%rcx)\n"
        ".endm\n"

        ".macro on_refusal refused\n"
        "\\refused\\()_inside:\n"
        "    mov %r8, %fs:(%rcx)\n"
        "\\refused:\n"
        "    test $1, %r8b\n"
        ".endm\n"

        /* Below the stack pointer, where signal handlers leave 128 bytes alone. */
        ".macro stow\n"
        "    mov %rax, -16(%rsp)\n"
        "    mov %rcx, -24(%rsp)\n"
        "    mov %rdx, -32(%rsp)\n"
        "    mov %r8, -40(%rsp)\n"
        "    mov %r9, -48(%rsp)\n"
        "    mov %r10, -56(%rsp)\n"
        ".endm\n"

        ".macro leave_gcc_hook\n"
        "    mov -16(%rsp), %rax\n"
        "    mov -24(%rsp), %rcx\n"
        "    mov -32(%rsp), %rdx\n"
        "    mov -40(%rsp), %r8\n"
        "    mov -48(%rsp), %r9\n"
        "    mov -56(%rsp), %r10\n"
        "    mov -8(%rsp), %r11\n"
        "    ret\n"
        ".endm\n"

        /* Even r11 may be live: a caller that knows its callee's code keeps values in whatever that leaves
         * alone (-fipa-ra, which any `optimize` pragma turns back on). */
        ".macro gcc_hook name, role\n"
        "hook_start \\name\n"
        "    mov %r11, -8(%rsp)\n"
        "    find_slot\n"
        "    jns 1f\n"
        "    mov -8(%rsp), %r11\n"
        "    ret\n"
        "1:  stow\n"
        "    record %esp, .Lrefused_\\name\n"
        "2:  leave_gcc_hook\n"
        "    on_refusal .Lrefused_\\name\n"
        "    jz 2b\n"
        "    mov $\\role, %r8d\n"
        "    jmp tt_hooks_save_and_record\n"
        "hook_end \\name\n"
        ".endm\n"

        /* The frame is the function's frame pointer, which is what gcc's hooks have as their stack pointer.
         * If the function turns out to keep none, the stack pointer must do. */
        ".macro clang_hook name, role\n"
        "hook_start \\name\n"
        "    find_slot\n"
        "    jns 1f\n"
        "2:  ret\n"
        "1:  mov %rbp, %rax\n"
        "    sub %rsp, %rax\n"
        "    cmp $0x1000000, %rax\n"
        "    jae 4f\n"
        "    cmp %rsi, 8(%rbp)\n"
        "    jne 4f\n"
        "    mov %ebp, %esi\n"
        "3:  record %esi, .Lrefused_\\name\n"
        "    ret\n"
        "4:  mov %esp, %esi\n"
        "    jmp 3b\n"
        "    on_refusal .Lrefused_\\name\n"
        "    jz 2b\n"
        "    mov $\\role, %r8d\n"
        "    mov %rdi, %rcx\n"
        "    mov %esi, %edx\n"
        "    mov (%rsp), %rsi\n"
        "    lea tt_function_hooks(%rip), %rdi\n"
        "    jmp *TimeTraceDetail_recordHook_v2@GOTPCREL(%rip)\n"
        "hook_end \\name\n"
        ".endm\n"

        "gcc_hook __fentry__, 0\n"
        "gcc_hook __return__, 1\n"
        "clang_hook __cyg_profile_func_enter, 0\n"
        "clang_hook __cyg_profile_func_exit, 1\n"

        /* The rest of a gcc hook, with its role in r8. The library and libc may use any register, so this
         * also saves all those of the x87, SSE, AVX and AVX-512 (mask 0xe7). Their area ends by byte 2688,
         * and xrstor wants its header, at 512, to start as zeros. */
        "hook_start tt_hooks_save_and_record\n"
        "    lea -56(%rsp), %rsp\n"
        "    .cfi_adjust_cfa_offset 56\n"
        "    push %rbp\n"
        "    .cfi_adjust_cfa_offset 8\n"
        "    .cfi_rel_offset %rbp, 0\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    push %rdi\n"
        "    push %rsi\n"
        "    sub $2688, %rsp\n"
        "    and $-64, %rsp\n"
        "    cmpb $0, tt_hooks_has_xsave(%rip)\n"
        "    je 1f\n"
        "    xor %edx, %edx\n"
        "    .irp at, 512, 520, 528, 536, 544, 552, 560, 568\n"
        "    mov %rdx, \\at(%rsp)\n"
        "    .endr\n"
        "    mov $0xe7, %eax\n"
        "    xsave64 (%rsp)\n"
        "    jmp 2f\n"
        "1:  fxsave64 (%rsp)\n"
        "2:  lea tt_function_hooks(%rip), %rdi\n"
        "    mov 64(%rbp), %rsi\n"
        "    lea 64(%rbp), %edx\n"
        "    xor %ecx, %ecx\n"
        "    call *TimeTraceDetail_recordHook_v2@GOTPCREL(%rip)\n"
        "    cmpb $0, tt_hooks_has_xsave(%rip)\n"
        "    je 3f\n"
        "    xor %edx, %edx\n"
        "    mov $0xe7, %eax\n"
        "    xrstor64 (%rsp)\n"
        "    jmp 4f\n"
        "3:  fxrstor64 (%rsp)\n"
        "4:  mov -8(%rbp), %rdi\n"
        "    mov -16(%rbp), %rsi\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 64\n"
        "    .cfi_restore %rbp\n"
        "    lea 56(%rsp), %rsp\n"
        "    .cfi_adjust_cfa_offset -56\n"
        "    leave_gcc_hook\n"
        "hook_end tt_hooks_save_and_record\n"

        ".popsection");

extern TT_HIDDEN const char fentry_hook[] __asm__("__fentry__");
extern TT_HIDDEN const char enter_hook[] __asm__("__cyg_profile_func_enter");

/* The linker makes a call through the GOT into a direct one, since the hooks are hidden. */
static uintptr_t call_before(uintptr_t end, uintptr_t limit) {
    enum { CALL = 0xe8, CALL_SIZE = 5 };
    const struct __attribute__((packed)) {
        uint8_t opcode;
        int32_t distance;
    } *call = (const void *)(end - CALL_SIZE);
    if (end - limit < CALL_SIZE || call->opcode != CALL)
        return 0;
    uintptr_t target = end + call->distance;
    return target == (uintptr_t)fentry_hook || target == (uintptr_t)enter_hook ? end - CALL_SIZE : 0;
}

void tt_function_hooks_start(void) {
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    tt_hooks_has_xsave = ecx & bit_OSXSAVE;
    tt_hooks_attach(call_before);
}

TT_RUN_FIRST(tt_function_hooks_start);

#endif
