# Turns a public header into a page: its opening comment, then each declaration with its contract.

function start_page(    summary) {
    summary = lines[1] " " lines[2]
    sub(/^timetrace: /, "", summary)
    sub(/[.:]( .*)?$/, "", summary)
    print ".TH " toupper(page) " 3 2026-12-25 \"timetrace " version "\""
    print ".SH NAME"
    prose(page " - " tolower(substr(summary, 1, 1)) substr(summary, 2))
    print ".SH SYNOPSIS\n.B #include <" header ">\n.PP\nLink with \\fB\\-ltimetrace\\fR.\n.SH DESCRIPTION"
    print_comment(".PP")
    print ".SH INTERFACE"
}

function print_comment(paragraph,    i) {
    for (i = 1; i <= line_count; i++) {
        verbatim(lines[i] ~ /^    /)
        if (is_verbatim)
            print escape(lines[i])
        else if (lines[i] != "")
            prose(lines[i])
        else if (i < line_count)
            print paragraph
    }
    verbatim(0)
    line_count = 0
}

# Declarations come before the comment that stood above them.
function end_entry() {
    if (code != "") {
        print (entries++ ? ".PP\n" : "") ".nf\n" code ".fi"
        if (line_count) {
            print ".RS 4"
            print_comment(".PP")
            print ".RE"
        }
    }
    code = ""
    line_count = 0
}

/^\/\* Not API/ { is_hidden = 1 }
/^\/\*\*/ { is_hidden = 0; end_entry() }
is_hidden { next }

/^\/\*/ || in_comment {
    in_comment = $0 !~ /\*\/$/
    sub(/ *\*\/$/, "")
    sub(/^(\/\*\*?| \*) ?/, "")
    if (in_comment || $0 != "")
        lines[++line_count] = $0
    if (!in_comment && !has_started++)
        start_page()
    next
}

# The bodies of macros and inline functions are left out.
in_macro { in_macro = /\\$/; next }
in_function { in_function = $0 != "}"; next }
/^$/ { end_entry(); next }
/^#define/ {
    in_macro = /\\$/
    if (NF == 2)
        next
    if ($2 ~ /\(/)
        sub(/\).*/, ")")
}
/^#/ && !/^#define/ || /private_/ { next }
/^TIMETRACE_SMALL_/ { in_function = sub(/ \{$/, ";") }

{
    if (sub(/^TIMETRACE_(API|SMALL_|ENTRY_) /, "") == 0)
        sub(/^          +/, "        ")
    code = code "\\fB" escape($0) "\\fR\n"
}

END {
    end_entry()
    print ".SH SEE ALSO\n.BR timetrace (1),"
    if (page != "timetrace")
        print ".BR timetrace (3)"
    else
        print ".BR timetrace\\-bench (3),\n.BR timetrace\\-clock (3),\n.BR timetrace\\-counters (3),\n" \
              ".BR timetrace\\-cpu (3),\n.BR timetrace\\-stats (3)"
}
