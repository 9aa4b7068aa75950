# shellcheck shell=bash
# Completes Trimtab's commands and options from its own --help, and anything else as a file.

_trimtab() {
  local typed=${COMP_WORDS[COMP_CWORD]} words
  if ((COMP_CWORD == 1)); then
    words=$("$1" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\) .*/\1/p')
  elif [[ $typed == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
    words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-[-a-z,]*\).*/\1/p' | tr , ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$typed")
}

complete -o default -F _trimtab trimtab
