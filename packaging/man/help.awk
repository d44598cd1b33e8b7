# Turns one command's --help into a subsection.

/^Usage: / {
    print ".SS " $3
    sub(/^Usage: /, "")
    print "\\fB" escape($0) "\\fR"
    next
}
/^$/ { verbatim(0); is_new = 1; next }
/^Options:$/ { in_options = 1; next }
/^Examples?:$/ { in_options = 0; print ".PP"; print; print ".PP"; is_new = 0; next }

in_options && match($0, /--[a-z0-9-]+( [^ ]+|\[=[A-Z]+\])?/) {
    form = substr($0, 1, RSTART + RLENGTH - 1)
    sub(/^ +/, "", form)
    if (form !~ /--help/) {
        print ".TP\n\\fB" escape(form) "\\fR"
        prose(substr($0, RSTART + RLENGTH))
    }
    next
}

{
    if (is_new)
        print ".PP"
    is_new = 0
    verbatim($0 ~ /^ /)
    if (is_verbatim)
        print escape($0)
    else
        prose($0)
}

END { verbatim(0) }
