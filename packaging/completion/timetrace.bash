# shellcheck shell=bash
# Bash completion for timetrace. Commands and options come from the command's own --help.

_timetrace_words() {
    "${COMP_WORDS[0]/#\~/$HOME}" "$@" --help 2>/dev/null |
        sed -nE '/^(Commands|Options):/,/^$/ { s/^  ([a-z]+) .*/\1/p; s/^  (-., |    )(--[a-z0-9-]+( [^ ]+)?).*/\2/p; }'
}

_timetrace() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} i words
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(_timetrace_words) --help --version" -- "$word")
        return
    fi
    # What follows `run --` is another program's command line.
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if [[ $command == run ]] && declare -F _command_offset >/dev/null; then
            _command_offset $((i + 1))
        elif [[ $command == run ]] && ((i + 1 == COMP_CWORD)) && [[ $word != */* ]]; then
            mapfile -t COMPREPLY < <(compgen -c -- "$word")
        fi
        return
    done
    if [[ $word == -* ]]; then
        words=$(_timetrace_words "$command" | cut -d' ' -f1)
    elif [[ $before == --format ]]; then
        words=$("${COMP_WORDS[0]/#\~/$HOME}" "$command" --help 2>/dev/null | grep -e '^ *--format ' |
            grep -owE 'table|csv|json|ttrace|pftrace|folded|txt|text' | sort -u)
    fi
    # With no reply, bash completes file names.
    mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$word")
}

complete -o default -F _timetrace timetrace
