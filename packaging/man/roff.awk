# What the two generators share.

function escape(text,    pieces, count, i) {
    count = split(text, pieces, /\\/)
    text = pieces[1]
    for (i = 2; i <= count; i++)
        text = text "\\e" pieces[i]
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return text ~ /^\./ ? "\\&" text : text
}

# Filled text, in short lines.
function prose(text,    words, count, i, line) {
    count = split(text, words, " ")
    for (i = 1; i <= count; i++) {
        if (line != "" && length(escape(line " " words[i])) > 76) {
            print escape(line)
            line = ""
        }
        line = line (line == "" ? "" : " ") words[i]
    }
    if (line != "")
        print escape(line)
}

# Lines as they are, until the next call with `on` false.
function verbatim(on) {
    if (on != is_verbatim)
        print on ? ".EX" : ".EE"
    is_verbatim = on
}
