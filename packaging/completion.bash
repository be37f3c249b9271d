# shellcheck shell=bash
# Completion for pgchute. Commands and options come from the program's own --help.

_pgchute_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}")
}

_pgchute_feeds() {
    local config=/etc/pgchute/pgchute.conf i
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i - 1]} == -c || ${COMP_WORDS[i - 1]} == --config ]] && config=${COMP_WORDS[i]}
    done
    # A column has a name too, so the lists of columns are cut out first.
    cat "$config" "$(dirname "$config")"/conf.d/*.conf 2>/dev/null |
        sed -E 's/^\s*(#|\/\/).*//' | tr '\n' ' ' |
        sed -E 's/\bcolumns\s*[=:]\s*\(("([^"\\]|\\.)*"|[^")])*\)//g' |
        grep -oE '\bname\s*[=:]\s*"[[:alnum:]_.-]+"' | cut -d'"' -f2
}

_pgchute() {
    local program=${COMP_WORDS[0]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _pgchute_offer "--help --version $("$program" --help |
            sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\).*/\1/p')"
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --feed ]]; then
        _pgchute_offer "$(_pgchute_feeds)"
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --status ]]; then
        _pgchute_offer "loaded duplicate conflict failed replaced undone"
    elif [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
        _pgchute_offer "$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -En 's/^  (-., )?(--[a-z-]+).*/\2/p')"
    fi
}

complete -o default -F _pgchute pgchute
